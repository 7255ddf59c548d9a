//go:build !purego

#include "textflag.h"

#define SPACES      Y8
#define GROUPS      Y12
#define QUOTES      Y9
#define ALL_BITS    Y11

#define BROADCAST(byte, X, Y) \
	MOVL         $byte, AX; \
	VMOVD        AX, X;     \
	VPBROADCASTB X, Y

// spaces has each white-space byte at the index of its low four bits.
DATA spaces<>+0(SB)/8, $0x0000000000000020
DATA spaces<>+8(SB)/8, $0x00000d0c0b0a0900
GLOBL spaces<>(SB), RODATA|NOPTR, $16

// quotes has " and \ likewise. Its first byte keeps a NUL from finding itself.
DATA quotes<>+0(SB)/8, $0x00000000002200ff
DATA quotes<>+8(SB)/8, $0x0000005c00000000
GLOBL quotes<>(SB), RODATA|NOPTR, $16

// func classifyVectors(text, blanks, quotes []byte) bool
TEXT ·classifyVectors(SB), NOSPLIT, $0-73
	MOVQ  text_base+0(FP), SI
	MOVQ  text_len+8(FP), CX
	MOVQ  blanks_base+24(FP), R8
	MOVQ  quotes_base+48(FP), R9
	SHRQ  $3, CX                       // the size of a bitmap
	XORL  DX, DX                       // the place in the bitmaps
	VBROADCASTI128 spaces<>(SB), SPACES
	VBROADCASTI128 quotes<>(SB), QUOTES
	BROADCAST(0x1d, X12, GROUPS)
	VPXOR ALL_BITS, ALL_BITS, ALL_BITS

block:
	VMOVDQU (SI)(DX*8), Y0
	VPOR    Y0, ALL_BITS, ALL_BITS

	// A byte is blank if it finds itself in the table of spaces, or is the group separator.
	VPSHUFB   Y0, SPACES, Y1
	VPCMPEQB  Y0, Y1, Y1
	VPCMPEQB  Y0, GROUPS, Y2
	VPOR      Y1, Y2, Y1
	VPMOVMSKB Y1, AX
	MOVL      AX, (R8)(DX*1)

	VPSHUFB   Y0, QUOTES, Y1
	VPCMPEQB  Y0, Y1, Y1
	VPMOVMSKB Y1, AX
	MOVL      AX, (R9)(DX*1)

	ADDQ $4, DX
	CMPQ DX, CX
	JB   block

	VPMOVMSKB ALL_BITS, AX
	TESTL     AX, AX
	SETEQ     ret+72(FP)
	VZEROUPPER
	RET
