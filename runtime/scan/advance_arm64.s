//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define WALK   R4
#define BASE   R5
#define LIMIT  R6  // the last index from which a whole vector can be read
#define PIECE  R7
#define AT     R8  // where PIECE starts
#define VALUE  R9  // where its value starts, or has got to
#define COUNT  R10
#define STARTS R11
#define DIGITS R12 // how many a number has before any point
#define RESULT R13

#include "vectors_arm64.h"

// func advance(w *walk, text string) int
TEXT ·advance(SB), NOSPLIT, $0-32
	MOVD w+0(FP), WALK
	MOVD text_base+8(FP), BASE
	MOVD text_len+16(FP), LIMIT
	SUB  $const_vectorSize, LIMIT
	MOVD walk_piece(WALK), PIECE
	MOVD walk_at(WALK), AT
	MOVD walk_count(WALK), COUNT
	ADD  $walk_starts, WALK, STARTS
	LOAD_CONSTANTS
	B    load

sibling:
	MOVD piece_sibling(PIECE), PIECE
	CBZ  PIECE, miss
	B    reload

miss:
	MOVD $const_missed, RESULT
	MOVD RESULT, ret+24(FP)
	RET

next:
	ADD  $1, COUNT
	MOVD piece_next(PIECE), PIECE

load:
	// A branch that could not be learned to its end has no next piece.
	CBZ  PIECE, miss
	CMP  LIMIT, AT
	BGT  short
	MOVW AT, (STARTS)(COUNT<<2)

reload:
	// A piece starts with its text, which matches if it ends before the first difference.
	LOAD_TEXT(AT)
	DIFFERENCES(PIECE)
	FIRST_MARK(R0, R0)
	MOVWU piece_length(PIECE), VALUE
	CMP   VALUE, R0
	BLT   sibling
	ADD   AT, VALUE
	MOVWU piece_then(PIECE), R2
	CMP   $const_thenScalar, R2
	BEQ   scalar
	BGT   novalue

string:
	CMP   LIMIT, VALUE
	BGT   stall
	LOAD_TEXT(VALUE)
	STRING_STOPS
	CBZ   R0, longer
	FIRST_MARK(R0, R0)
	ADD   R0, VALUE, AT
	MOVBU (BASE)(AT), R1
	CMP   $0x22, R1
	BEQ   next
	MOVD  AT, VALUE
	CMP   LIMIT, VALUE
	BGT   stall
	ESCAPE(VALUE, unicode, shortescape, longescape, miss)

longescape:
	ADD $4, VALUE

shortescape:
	ADD $2, VALUE
	B   string

longer:
	ADD $const_vectorSize, VALUE
	B   string

scalar:
	CMP   LIMIT, VALUE
	BGT   short
	MOVBU (BASE)(VALUE), R2
	SUB   $0x30, R2, R1
	CMP   $9, R1
	BHI   word
	LOAD_TEXT(VALUE)
	NON_DIGITS
	CBZ   R0, stall
	FIRST_MARK(R0, DIGITS)

	// A leading zero must stand alone. Zeros are common, so this has no branch of its own:
	// the second comparison is made only after a zero, and counts as equal otherwise.
	CMP   $0x30, R2
	CCMP  EQ, DIGITS, $1, $4
	BNE   miss
	ADD   DIGITS, VALUE, AT
	MOVBU (BASE)(AT), R1
	CMP   $0x2e, R1
	BEQ   fraction

exponent:
	ORR $0x20, R1
	CMP $0x65, R1
	BNE next
	B   stall

fraction:
	// Take the point's mark away. At least one digit must come before the next.
	SUB   $1, R0, R1
	AND   R1, R0
	CBZ   R0, stall
	FIRST_MARK(R0, R0)
	ADD   $1, DIGITS
	CMP   DIGITS, R0
	BEQ   miss
	ADD   R0, VALUE, AT
	MOVBU (BASE)(AT), R1
	B     exponent

word:
	CMP   $0x2d, R2 // a minus sign
	BEQ   stall
	MOVWU (BASE)(VALUE), R2
	JUMP_IF_WORD(WORD_TRUE, four)
	JUMP_IF_WORD(WORD_NULL, four)
	JUMP_IF_WORD(WORD_FALS, five)

	// A piece that ends before a scalar is also the start of those that go on into a string or container.
	B sibling

five:
	ADD   $4, VALUE, AT
	MOVBU (BASE)(AT), R1
	CMP   $0x65, R1
	BNE   miss
	ADD   $1, VALUE

four:
	ADD $4, VALUE, AT
	B   next

novalue:
	MOVD VALUE, AT
	CMP  $const_thenPiece, R2
	BEQ  next
	MOVD $const_matched, RESULT
	B    save

short:
	MOVD AT, VALUE
	MOVD $const_nearEnd, RESULT
	B    save

stall:
	ADD  $1, COUNT
	MOVD $const_stalled, RESULT

save:
	MOVD PIECE, walk_piece(WALK)
	MOVD VALUE, walk_at(WALK)
	MOVD COUNT, walk_count(WALK)
	NOTE_WIDE(walk_wide(WALK))
	MOVD RESULT, ret+24(FP)
	RET
