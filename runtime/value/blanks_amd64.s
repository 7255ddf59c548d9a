//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// This uses SSE2, which every amd64 has. It copies whole vectors, so it reads and writes a little past each text.

#define BROADCAST(byte, vector) \
	MOVL   $(byte*0x01010101), AX; \
	MOVL   AX, vector; \
	PSHUFD $0, vector, vector

// func fillVerbatim(dst []byte, blanks []Blank) (length, filled int)
TEXT ·fillVerbatim(SB), NOSPLIT, $0-64
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), R8      // the length after the last filled blank
	MOVQ blanks_base+24(FP), R9 // the blank in hand
	XORQ R10, R10               // its index
	BROADCAST(0x22, X4)         // quote
	BROADCAST(0x5c, X5)         // backslash
	BROADCAST(0x20, X6)         // space

blank:
	CMPQ    R10, blanks_len+32(FP)
	JGE     done
	MOVQ    Blank_variable(R9), BX
	MOVQ    Blank_before(R9), R11
	MOVQ    Blank_before+8(R9), R12
	MOVQ    Value_text(BX), SI
	MOVQ    Value_text+8(BX), CX
	MOVBLZX Value_form(BX), R13

	// There must be room for the texts, two quotes and a vector.
	LEAQ (R8)(R12*1), DX // where the value starts
	LEAQ 2+const_vectorSize(DX)(CX*1), AX
	CMPQ AX, dst_cap+16(FP)
	JGT  done

	LEAQ (DI)(R8*1), R15
	XORQ AX, AX

before:
	MOVOU (R11)(AX*1), X0
	MOVOU X0, (R15)(AX*1)
	ADDQ  $const_vectorSize, AX
	CMPQ  AX, R12
	JLT   before

	TESTQ CX, CX
	JZ    digit

	// The last vector must not reach into another page, which may not exist.
	LEAQ -1(SI)(CX*1), AX
	ANDL $4095, AX
	CMPL AX, $(4096-const_vectorSize)
	JGT  done

	XORQ AX, AX
	CMPL R13, $const_plainText
	JEQ  quoted
	LEAQ (DI)(DX*1), R15

json:
	MOVOU (SI)(AX*1), X0
	MOVOU X0, (R15)(AX*1)
	ADDQ  $const_vectorSize, AX
	CMPQ  AX, CX
	JLT   json
	LEAQ  (DX)(CX*1), R8
	JMP   filled

quoted:
	LEAQ 1(DI)(DX*1), R15
	MOVB $0x22, -1(R15)

	// Copy the text, and give up at a byte that would need a closer look. As signed numbers, both control characters
	// and bytes beyond ASCII are less than a space.
text:
	MOVOU    (SI)(AX*1), X0
	MOVOU    X0, (R15)(AX*1)
	MOVO     X0, X1
	MOVO     X6, X2
	PCMPGTB  X0, X2
	PCMPEQB  X4, X0
	PCMPEQB  X5, X1
	POR      X2, X0
	POR      X1, X0
	PMOVMSKB X0, R11
	ADDQ     $const_vectorSize, AX
	CMPQ     AX, CX
	JGE      last
	TESTL    R11, R11
	JZ       text
	JMP      done

	// In the last vector, such a byte does no harm if it lies past the text.
last:
	ORL  $(1<<const_vectorSize), R11
	BSFL R11, R11
	LEAQ -const_vectorSize(AX)(R11*1), AX
	CMPQ AX, CX
	JLT  done
	MOVB $0x22, (R15)(CX*1)
	LEAQ 2(DX)(CX*1), R8
	JMP  filled

digit:
	CMPL R13, $const_signed
	JNE  done
	MOVQ Value_bits(BX), AX
	CMPQ AX, $9
	JHI  done
	ADDL $0x30, AX
	MOVB AX, (DI)(DX*1)
	LEAQ 1(DX), R8

filled:
	MOVQ R8, Blank_End(R9)
	ADDQ $Blank__size, R9
	INCQ R10
	JMP  blank

done:
	MOVQ R8, length+48(FP)
	MOVQ R10, filled+56(FP)
	RET
