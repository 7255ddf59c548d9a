//go:build !purego

#include "textflag.h"

// These use SSE2, which every amd64 has. The last 16 bytes may overlap those before.

DATA quotes<>+0(SB)/8, $0x2222222222222222
DATA quotes<>+8(SB)/8, $0x2222222222222222
GLOBL quotes<>(SB), RODATA|NOPTR, $16

DATA backslashes<>+0(SB)/8, $0x5c5c5c5c5c5c5c5c
DATA backslashes<>+8(SB)/8, $0x5c5c5c5c5c5c5c5c
GLOBL backslashes<>(SB), RODATA|NOPTR, $16

DATA spaces<>+0(SB)/8, $0x2020202020202020
DATA spaces<>+8(SB)/8, $0x2020202020202020
GLOBL spaces<>(SB), RODATA|NOPTR, $16

// COPY copies the 16 bytes at an offset, and marks the special ones in X0. As signed numbers, both control
// characters and bytes beyond ASCII are less than a space.
#define COPY(offset) \
	MOVOU   (SI)(offset*1), X1; \
	MOVOU   X1, (DI)(offset*1); \
	MOVO    X1, X2; \
	MOVO    X6, X3; \
	PCMPGTB X1, X3; \
	PCMPEQB X4, X1; \
	PCMPEQB X5, X2; \
	POR     X3, X1; \
	POR     X2, X0; \
	POR     X1, X0

// func copyLong(dst []byte, text string) (isPlain bool)
TEXT ·copyLong(SB), NOSPLIT, $0-41
	MOVQ  dst_base+0(FP), DI
	MOVQ  text_base+24(FP), SI
	MOVQ  text_len+32(FP), CX
	MOVOU quotes<>(SB), X4
	MOVOU backslashes<>(SB), X5
	MOVOU spaces<>(SB), X6
	PXOR  X0, X0
	SUBQ  $16, CX
	XORQ  AX, AX

next:
	COPY(AX)
	ADDQ $16, AX
	CMPQ AX, CX
	JLT  next
	COPY(CX)
	PMOVMSKB X0, AX
	TESTL    AX, AX
	SETEQ    isPlain+40(FP)
	RET

// func isLongASCII(text string) bool
TEXT ·isLongASCII(SB), NOSPLIT, $0-17
	MOVQ  text_base+0(FP), SI
	MOVQ  text_len+8(FP), CX
	LEAQ  -16(SI)(CX*1), CX
	MOVOU (CX), X0

next:
	MOVOU (SI), X1
	POR   X1, X0
	ADDQ  $16, SI
	CMPQ  SI, CX
	JCS   next
	PMOVMSKB X0, AX
	TESTL    AX, AX
	SETEQ    ret+16(FP)
	RET
