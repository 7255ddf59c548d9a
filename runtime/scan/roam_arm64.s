//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define BYTE    R3  // the first of the token at hand
#define STATE   R4
#define BASE    R5
#define LIMIT   R6  // the last index at which a token may start
#define AT      R7
#define OUTPUT  R8
#define OUT     R9  // how much of OUTPUT is written
#define TOP     R10 // the offset of the innermost level
#define LEVELS  R11
#define SPANS   R12
#define SPAN    R13 // the index of this value's span
#define INNER   R14 // the context for the keys inside this value
#define KEYS    R15
#define SLOT    R19 // an offset in KEYS
#define KEY     R20 // the address of that slot
#define CONTEXT R21
#define LEVEL   R22 // the address of the innermost level
#define MIXER   R23 // an odd number, by which the hash multiplies
#define RESULT  R24

#include "vectors_arm64.h"

// TOKEN skips whitespace, and goes on at found with the next byte in BYTE, and also in the output.
// The constant has a bit for each of tab, line feed, carriage return and space.
#define TOKEN(again, found) \
	CMP   LIMIT, AT;           \
	BGT   miss;                \
	MOVBU (BASE)(AT), BYTE;    \
	MOVB  BYTE, (OUTPUT)(OUT); \
	CMP   $0x20, BYTE;         \
	BHI   found;               \
	ADD   $1, AT;              \
	MOVD  $0x100002600, R0;    \
	LSR   BYTE, R0;            \
	TBNZ  $0, R0, again;       \
	B     miss

#define TAKE(count) \
	ADD count, AT; \
	ADD count, OUT

#define COPY_TEXT \
	LOAD_TEXT(AT);        \
	ADD  OUT, OUTPUT, R0; \
	VST1 [TEXT0, TEXT1], (R0)

// MIX adds eight bytes of a key to the hash in SLOT.
#define MIX(lane) \
	VMOV lane, R0;    \
	EOR  R0, SLOT;    \
	MUL  MIXER, SLOT; \
	ROR  $32, SLOT

// func roam(r *roamer, text string) int
TEXT ·roam(SB), NOSPLIT, $0-32
	MOVD r+0(FP), STATE
	MOVD text_base+8(FP), BASE
	MOVD text_len+16(FP), LIMIT
	SUB  $const_roamMargin, LIMIT
	MOVD roamer_at(STATE), AT
	MOVD roamer_written(STATE), OUT
	MOVD roamer_top(STATE), TOP
	MOVD roamer_spans(STATE), SPANS
	MOVD roamer_span(STATE), SPAN
	ADD  $roamer_out, STATE, OUTPUT
	ADD  $roamer_keys, STATE, KEYS
	ADD  $roamer_levels, STATE, LEVELS
	ADD  TOP, LEVELS, LEVEL
	MOVD $(1<<const_nodeShift), INNER
	MOVD $0x9e3779b97f4a7c15, MIXER
	LOAD_CONSTANTS
	CBNZ AT, ended

value:
	TOKEN(value, valuefound)

valuefound:
	ADD  SPAN<<3, SPANS, R0
	MOVW OUT, Span_Start(R0)
	CMP  $0x22, BYTE
	BNE  other
	TAKE($1)

string:
	CMP   LIMIT, AT
	BGT   miss
	COPY_TEXT
	STRING_STOPS
	CBZ   R0, longer
	FIRST_MARK(R0, R0)
	TAKE(R0)
	MOVBU (BASE)(AT), R1
	CMP   $0x22, R1
	BNE   escape
	TAKE($1)

ended:
	ADD  SPAN<<3, SPANS, R0
	MOVW OUT, Span_End(R0)
	CBZ  TOP, done

separator:
	TOKEN(separator, separatorfound)

separatorfound:
	CMP $0x2c, BYTE
	BNE close
	TAKE($1)

member:
	MOVD level_closer(LEVEL), R0
	CMP  $0x5d, R0
	BEQ  element

key:
	TOKEN(key, keyfound)

keyfound:
	CMP   $0x22, BYTE
	BNE   miss
	TAKE($1)
	COPY_TEXT
	VCMEQ QUOTES, TEXT0, V2.B16
	VCMEQ QUOTES, TEXT1, V3.B16
	MARKS
	CBZ   R0, miss
	FIRST_MARK(R0, R0)
	TAKE(R0)
	TAKE($1)

	// Only valid keys are known, so one that is found needs no check.
	MOVD level_context(LEVEL), CONTEXT
	ADD  R0, CONTEXT
	ADD  $(roamer_prefixMasks+const_vectorSize), STATE, R1
	SUB  R0, R1
	VLD1 (R1), [V2.B16, V3.B16]
	VAND V2.B16, TEXT0, TEXT0
	VAND V3.B16, TEXT1, TEXT1
	MOVD CONTEXT, SLOT
	MIX(V0.D[0])
	MIX(V0.D[1])
	MIX(V1.D[0])

probe:
	// A known key starts with its text.
	AND  $((const_keySlots-1)*knownKey__size), SLOT
	ADD  SLOT, KEYS, KEY
	MOVD knownKey_context(KEY), R2
	CMP  R2, CONTEXT
	BNE  collision
	DIFFERENCES(KEY)
	CBNZ R0, collision
	MOVD level_object(LEVEL), R0
	MOVD knownKey_object(KEY), R1
	CMP  R0, R1
	BEQ  miss
	MOVD R0, knownKey_object(KEY)
	MOVD knownKey_span(KEY), SPAN
	MOVD knownKey_inner(KEY), INNER

colon:
	TOKEN(colon, colonfound)

colonfound:
	CMP $0x3a, BYTE
	BNE miss
	TAKE($1)
	B   value

collision:
	CBZ R2, unknown
	ADD $knownKey__size, SLOT
	B   probe

longer:
	TAKE($const_vectorSize)
	B string

escape:
	MOVD (BASE)(AT), R0
	MOVD R0, (OUTPUT)(OUT)
	ESCAPE(AT, unicode, shortescape, longescape, miss)

longescape:
	TAKE($4)

shortescape:
	TAKE($2)
	B string

element:
	MOVD ZR, SPAN
	MOVD ZR, INNER
	B    value

other:
	COPY_TEXT
	SUB $0x30, BYTE, R1
	CMP $9, R1
	BHI word

	// Only a whole number is done here. After a leading zero it has ended.
	NON_DIGITS
	CBZ   R0, stall
	FIRST_MARK(R0, R0)
	MOVD  $1, R1
	CMP   $0x30, BYTE
	CSEL  EQ, R1, R0, R0
	TAKE(R0)
	MOVBU (BASE)(AT), R1
	CMP   $0x2e, R1
	BEQ   stall
	ORR   $0x20, R1
	CMP   $0x65, R1
	BEQ   stall
	B     ended

word:
	ORR   $0x20, BYTE, R1
	CMP   $0x7b, R1 // either opener
	BEQ   open
	MOVWU (BASE)(AT), R2
	TAKE($4)
	JUMP_IF_WORD(WORD_TRUE, ended)
	JUMP_IF_WORD(WORD_NULL, ended)
	JUMP_IF_WORD(WORD_FALS, five)
	B     stall

five:
	MOVBU (BASE)(AT), R1
	CMP   $0x65, R1
	BNE   miss
	TAKE($1)
	B     ended

open:
	MOVD roamer_deepest(STATE), R0
	CMP  R0, TOP
	BEQ  miss
	ADD  $level__size, TOP
	ADD  TOP, LEVELS, LEVEL
	ADD  TOP, INNER
	MOVD roamer_objects(STATE), R0
	ADD  $1, R0
	MOVD R0, roamer_objects(STATE)
	MOVD R0, level_object(LEVEL)
	MOVD INNER, level_context(LEVEL)
	MOVD SPAN, level_span(LEVEL)
	ADD  $2, BYTE, R0 // the closer of either opener
	MOVD R0, level_closer(LEVEL)
	TAKE($1)

first:
	TOKEN(first, firstfound)

firstfound:
	MOVD level_closer(LEVEL), R0
	CMP  R0, BYTE
	BNE  member

close:
	MOVD level_closer(LEVEL), R0
	CMP  R0, BYTE
	BNE  miss
	MOVD level_span(LEVEL), SPAN
	SUB  $level__size, TOP
	ADD  TOP, LEVELS, LEVEL
	TAKE($1)
	B    ended

unknown:
	ADD  $roamer_pending, STATE, R0
	VST1 [TEXT0, TEXT1], (R0)
	MOVD CONTEXT, knownKey_context(R0)
	MOVD SLOT, roamer_vacant(STATE)
	MOVD $const_unknownKey, RESULT
	B    save

stall:
	// Go takes the scalar from its start.
	ADD   SPAN<<3, SPANS, R0
	MOVWU Span_Start(R0), R0
	SUB   OUT, R0
	TAKE(R0)
	MOVD  $const_stalled, RESULT
	B     save

miss:
	MOVD $const_missed, RESULT
	B    save

done:
	MOVD $const_matched, RESULT

save:
	MOVD AT, roamer_at(STATE)
	MOVD OUT, roamer_written(STATE)
	MOVD TOP, roamer_top(STATE)
	MOVD SPAN, roamer_span(STATE)
	NOTE_WIDE(roamer_wide(STATE))
	MOVD RESULT, ret+24(FP)
	RET
