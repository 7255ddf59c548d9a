//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "vectors_amd64.h"

#define STATE DI
#define BASE  SI
#define LIMIT R8  // the last index at which a token may start
#define AT    DX
#define OUT   R9  // how much is written
#define TOP   R10 // the offset of the innermost level
#define SPANS R12
#define SPAN  BX  // the index of this value's span
#define INNER R13 // the context for the keys inside this value

#define LEVEL(field) (roamer_levels+field)(STATE)(TOP*1)
#define KEY(field)   (roamer_keys+field)(STATE)(CX*1)
#define OUTPUT       roamer_out(STATE)(OUT*1)

// TOKEN skips whitespace, and goes on at found with the next byte in AX, and also at OUTPUT.
#define TOKEN(again, found) \
	CMPQ    AT, LIMIT;          \
	JGT     miss;               \
	MOVBLZX (BASE)(AT*1), AX;   \
	MOVB    AX, OUTPUT;         \
	CMPB    AX, $0x20;          \
	JHI     found;              \
	INCQ    AT;                 \
	MOVQ    $0x100002600, CX;   \
	BTQ     AX, CX;             \
	JCS     again;              \
	JMP     miss

#define TAKE(count) \
	ADDQ count, AT; \
	ADDQ count, OUT

// func roam(r *roamer, text string) int
TEXT ·roam(SB), NOSPLIT, $0-32
	MOVQ r+0(FP), STATE
	MOVQ text_base+8(FP), BASE
	MOVQ text_len+16(FP), LIMIT
	SUBQ $const_roamMargin, LIMIT
	MOVQ roamer_at(STATE), AT
	MOVQ roamer_written(STATE), OUT
	MOVQ roamer_top(STATE), TOP
	MOVQ roamer_spans(STATE), SPANS
	MOVQ roamer_span(STATE), SPAN
	MOVQ $(1<<const_nodeShift), INNER
	LOAD_CONSTANTS
	TESTQ AT, AT
	JNZ   ended

value:
	TOKEN(value, valuefound)

valuefound:
	MOVL OUT, Span_Start(SPANS)(SPAN*8)
	CMPB AX, $0x22
	JNE  other
	TAKE($1)

string:
	CMPQ    AT, LIMIT
	JGT     miss
	VMOVDQU (BASE)(AT*1), Y1
	VMOVDQU Y1, OUTPUT
	STRING_END(rare)

quote:
	JCS  longer
	LEAQ 1(AT)(AX*1), AT
	LEAQ 1(OUT)(AX*1), OUT

ended:
	MOVL  OUT, Span_End(SPANS)(SPAN*8)
	TESTQ TOP, TOP
	JZ    done

separator:
	TOKEN(separator, separatorfound)

separatorfound:
	CMPB AX, $0x2c
	JNE  close
	TAKE($1)

member:
	CMPB LEVEL(level_closer), $0x5d
	JEQ  element

key:
	TOKEN(key, keyfound)

keyfound:
	CMPB      AX, $0x22
	JNE       miss
	VMOVDQU   1(BASE)(AT*1), Y1
	VMOVDQU   Y1, (roamer_out+1)(STATE)(OUT*1)
	VPCMPEQB  Y1, QUOTES, Y2
	VPMOVMSKB Y2, AX
	TZCNTL    AX, AX
	JCS       miss
	LEAQ      2(AT)(AX*1), AT
	LEAQ      2(OUT)(AX*1), OUT

	// Only valid keys are known, so one that is found needs no check.
	MOVQ    LEVEL(level_context), R11
	ADDQ    AX, R11
	NEGQ    AX
	VPAND   (roamer_prefixMasks+const_vectorSize)(STATE)(AX*1), Y1, Y1
	VMOVDQU Y1, (roamer_pending+knownKey_text)(STATE)
	MOVL    R11, CX
	CRC32Q  (roamer_pending+knownKey_text)(STATE), CX
	CRC32Q  (roamer_pending+knownKey_text+8)(STATE), CX
	CRC32Q  (roamer_pending+knownKey_text+16)(STATE), CX

probe:
	ANDL      $((const_keySlots-1)*knownKey__size), CX
	CMPQ      R11, KEY(knownKey_context)
	JNE       collision
	VPCMPEQB  KEY(knownKey_text), Y1, Y2
	VPMOVMSKB Y2, AX
	INCL      AX
	JNZ       collision
	MOVQ      LEVEL(level_object), AX
	CMPQ      AX, KEY(knownKey_object)
	JEQ       miss
	MOVQ      AX, KEY(knownKey_object)
	MOVQ      KEY(knownKey_span), SPAN
	MOVQ      KEY(knownKey_inner), INNER

colon:
	TOKEN(colon, colonfound)

colonfound:
	CMPB AX, $0x3a
	JNE  miss
	TAKE($1)
	JMP  value

collision:
	CMPQ KEY(knownKey_context), $0
	JEQ  unknown
	ADDL $knownKey__size, CX
	JMP  probe

longer:
	TAKE($const_vectorSize)
	JMP string

rare:
	ALLOW_WIDE(roamer_wide(STATE), escaped, quote)
	TAKE(CX)
	MOVQ (BASE)(AT*1), AX
	MOVQ AX, OUTPUT
	ESCAPE(AT, shortescape, longescape, miss)

longescape:
	TAKE($4)

shortescape:
	TAKE($2)
	JMP string

element:
	XORL SPAN, SPAN
	XORL INNER, INNER
	JMP  value

other:
	VMOVDQU (BASE)(AT*1), Y1
	VMOVDQU Y1, OUTPUT
	LEAL    -0x30(AX), CX
	CMPL    CX, $9
	JHI     word

	// Only a whole number is done here. After a leading zero it has ended.
	VPADDB    Y1, DIGIT_BIAS, Y1
	VPCMPGTB  DIGIT_TOP, Y1, Y1
	VPMOVMSKB Y1, AX
	TZCNTL    AX, AX
	JCS       stall
	MOVL      $1, R11
	TESTL     CX, CX
	CMOVLEQ   R11, AX
	TAKE(AX)
	MOVBLZX   (BASE)(AT*1), CX
	CMPB      CX, $0x2e
	JEQ       stall
	ORL       $0x20, CX
	CMPB      CX, $0x65
	JEQ       stall
	JMP       ended

word:
	MOVL AX, CX
	ORL  $0x20, CX
	CMPL CX, $0x7b       // either opener
	JEQ  open
	MOVL (BASE)(AT*1), CX
	TAKE($4)
	CMPL CX, $0x65757274 // true
	JEQ  ended
	CMPL CX, $0x6c6c756e // null
	JEQ  ended
	CMPL CX, $0x736c6166 // fals
	JNE  stall
	CMPB (BASE)(AT*1), $0x65
	JNE  miss
	TAKE($1)
	JMP  ended

open:
	CMPQ TOP, roamer_deepest(STATE)
	JEQ  miss
	ADDQ $level__size, TOP
	ADDQ TOP, INNER
	ADDL $2, AX
	INCQ roamer_objects(STATE)
	MOVQ roamer_objects(STATE), CX
	MOVQ CX, LEVEL(level_object)
	MOVQ INNER, LEVEL(level_context)
	MOVQ SPAN, LEVEL(level_span)
	MOVQ AX, LEVEL(level_closer)
	TAKE($1)

first:
	TOKEN(first, firstfound)

firstfound:
	CMPB AX, LEVEL(level_closer)
	JNE  member

close:
	CMPB AX, LEVEL(level_closer)
	JNE  miss
	MOVQ LEVEL(level_span), SPAN
	SUBQ $level__size, TOP
	TAKE($1)
	JMP  ended

unknown:
	MOVQ R11, (roamer_pending+knownKey_context)(STATE)
	MOVQ CX, roamer_vacant(STATE)
	MOVQ $const_unknownKey, ret+24(FP)
	JMP  save

stall:
	// Go takes the scalar from its start.
	MOVL Span_Start(SPANS)(SPAN*8), AX
	SUBQ OUT, AX
	TAKE(AX)
	MOVQ $const_stalled, ret+24(FP)
	JMP  save

miss:
	MOVQ $const_missed, ret+24(FP)
	JMP  save

done:
	MOVQ $const_matched, ret+24(FP)

save:
	MOVQ AT, roamer_at(STATE)
	MOVQ OUT, roamer_written(STATE)
	MOVQ TOP, roamer_top(STATE)
	MOVQ SPAN, roamer_span(STATE)
	VZEROUPPER
	RET
