//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "vectors_amd64.h"

#define WALK   DI
#define BASE   SI
#define LIMIT  R8  // the last index from which a whole vector can be read
#define PIECE  BX
#define AT     DX  // where PIECE starts
#define VALUE  R9  // where its value starts, or has got to
#define COUNT  R10

// func advance(w *walk, text string) int
TEXT ·advance(SB), NOSPLIT, $0-32
	MOVQ w+0(FP), WALK
	MOVQ text_base+8(FP), BASE
	MOVQ text_len+16(FP), LIMIT
	SUBQ $const_vectorSize, LIMIT
	MOVQ walk_piece(WALK), PIECE
	MOVQ walk_at(WALK), AT
	MOVQ walk_count(WALK), COUNT
	LOAD_CONSTANTS
	JMP load

sibling:
	MOVQ  piece_sibling(PIECE), PIECE
	TESTQ PIECE, PIECE
	JNZ   compare

miss:
	MOVQ $const_missed, ret+24(FP)
	VZEROUPPER
	RET

	PCALIGN $32

next:
	INCQ  COUNT
	MOVQ  piece_next(PIECE), PIECE

load:
	// A branch that could not be learned to its end has no next piece.
	TESTQ   PIECE, PIECE
	JZ      miss
	CMPQ    AT, LIMIT
	JGT     short
	VMOVDQU (BASE)(AT*1), Y0
	MOVL    AT, walk_starts(WALK)(COUNT*4)

compare:
	VPCMPEQB  piece_text(PIECE), Y0, Y1
	VPMOVMSKB Y1, AX
	ANDNL     piece_mask(PIECE), AX, AX
	JNZ       sibling
	MOVL      piece_length(PIECE), VALUE
	ADDQ      AT, VALUE
	CMPL      piece_then(PIECE), $const_thenScalar
	JEQ       scalar
	JGT       novalue

string:
	CMPQ      VALUE, LIMIT
	JGT       stall
	VMOVDQU   (BASE)(VALUE*1), Y1
	STRING_END(rare)

quote:
	JCS  longer
	LEAQ (VALUE)(AX*1), AT
	JMP  next

longer:
	ADDQ $const_vectorSize, VALUE
	JMP  string

scalar:
	CMPQ      VALUE, LIMIT
	JGT       short
	MOVL      (BASE)(VALUE*1), R12
	LEAL      -0x30(R12), CX
	CMPB      CX, $9
	JHI       word
	VPADDB    (BASE)(VALUE*1), DIGIT_BIAS, Y1
	VPCMPGTB  DIGIT_TOP, Y1, Y1
	VPMOVMSKB Y1, AX                           // the bytes that are not digits
	TZCNTL    AX, R11
	JCS       stall

	// A leading zero must stand alone. Zeros are common, so this has no branch of its own.
	MOVBLZX CX, CX
	LEAL    -1(R11), R13
	TESTL   CX, CX
	CMOVLNE CX, R13
	CMPL    R13, CX
	JNE     miss
	LEAQ    (VALUE)(R11*1), R13
	MOVBLZX (BASE)(R13*1), CX
	CMPB    CX, $0x2e
	JEQ     fraction

exponent:
	ORL  $0x20, CX
	CMPB CX, $0x65
	JEQ  stall
	MOVQ R13, AT
	JMP  next

fraction:
	BLSRL   AX, AX
	TZCNTL  AX, AX
	JCS     stall
	INCL    R11
	CMPL    AX, R11
	JEQ     miss
	LEAQ    (VALUE)(AX*1), R13
	MOVBLZX (BASE)(R13*1), CX
	JMP     exponent

word:
	CMPL R12, $0x65757274 // true
	JEQ  four
	CMPL R12, $0x6c6c756e // null
	JEQ  four
	CMPB R12, $0x2d       // a minus sign
	JEQ  stall

	// A piece that ends before a scalar is also the start of those that go on into a string or container.
	CMPL R12, $0x736c6166 // fals
	JNE  sibling
	CMPB 4(BASE)(VALUE*1), $0x65
	JNE  miss
	INCQ VALUE

four:
	LEAQ 4(VALUE), AT
	JMP  next

rare:
	ALLOW_WIDE(walk_wide(WALK), escaped, quote)
	ADDQ CX, VALUE
	CMPQ VALUE, LIMIT
	JGT  stall
	ESCAPE(VALUE, shortescape, longescape, miss)

longescape:
	ADDQ $4, VALUE

shortescape:
	ADDQ $2, VALUE
	JMP  string

novalue:
	MOVQ VALUE, AT
	CMPL piece_then(PIECE), $const_thenPiece
	JEQ  next
	MOVQ $const_matched, ret+24(FP)
	JMP  save

short:
	MOVQ AT, VALUE
	MOVQ $const_nearEnd, ret+24(FP)
	JMP  save

stall:
	INCQ COUNT
	MOVQ $const_stalled, ret+24(FP)

save:
	MOVQ PIECE, walk_piece(WALK)
	MOVQ VALUE, walk_at(WALK)
	MOVQ COUNT, walk_count(WALK)
	VZEROUPPER
	RET
