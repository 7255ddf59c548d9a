// A vector of 32 bytes is a pair of NEON registers. TEXT0 and TEXT1 hold the text at hand.
// The macros overwrite V2 to V5, and R0 to R2.
#define TEXT0 V0.B16
#define TEXT1 V1.B16

#define QUOTES      V16.B16
#define BACKSLASHES V17.B16
#define SPACES      V18.B16
#define TWOS        V19.B16
#define ZERO_DIGITS V20.B16
#define NINES       V21.B16
#define MARK_BITS   V22.B16
#define SEEN        V23.B16 // all the text that STRING_STOPS has looked at, ORed together

#define LOAD_CONSTANTS \
	VMOVI $0x22, QUOTES;      \
	VMOVI $0x5c, BACKSLASHES; \
	VMOVI $0x20, SPACES;      \
	VMOVI $2, TWOS;           \
	VMOVI $0x30, ZERO_DIGITS; \
	VMOVI $9, NINES;          \
	VMOVI $0, SEEN;           \
	MOVD  $0x40100401, R0;    \
	VDUP  R0, V22.S4

#define LOAD_TEXT(at) \
	ADD  at, BASE, R0; \
	VLD1 (R0), [TEXT0, TEXT1]

// MARKS packs the result of a comparison, in V2 and V3, into R0: bit 2n is set if it held for byte n.
#define MARKS \
	VAND  MARK_BITS, V2.B16, V2.B16; \
	VAND  MARK_BITS, V3.B16, V3.B16; \
	VADDP V3.B16, V2.B16, V2.B16;    \
	VADDP V2.B16, V2.B16, V2.B16;    \
	VMOV  V2.D[0], R0

#define ALL_MARKS $0x5555555555555555

// FIRST_MARK gives the place of the first marked byte, or 32 if there is none.
#define FIRST_MARK(marks, place) \
	RBIT marks, place; \
	CLZ  place, place; \
	LSR  $1, place

// DIFFERENCES marks in R0 the bytes of the text that differ from the vector at an address.
#define DIFFERENCES(address) \
	VLD1  (address), [V2.B16, V3.B16]; \
	VCMEQ TEXT0, V2.B16, V2.B16;       \
	VCMEQ TEXT1, V3.B16, V3.B16;       \
	MARKS;                             \
	EOR   ALL_MARKS, R0

#define HALF_DIGITS(text, result) \
	VSUB  ZERO_DIGITS, text, result; \
	VUMIN NINES, result, V4.B16;     \
	VCMEQ V4.B16, result, result

// NON_DIGITS marks in R0 the bytes of the text that are not digits.
#define NON_DIGITS \
	HALF_DIGITS(TEXT0, V2.B16); \
	HALF_DIGITS(TEXT1, V3.B16); \
	MARKS;                      \
	EOR ALL_MARKS, R0

// With bit 1 flipped, the quote and the control characters are the only bytes up to 0x20.
#define HALF_STOPS(text, result) \
	VORR  text, SEEN, SEEN;          \
	VEOR  TWOS, text, result;        \
	VUMIN SPACES, result, V4.B16;    \
	VCMEQ V4.B16, result, result;    \
	VCMEQ BACKSLASHES, text, V5.B16; \
	VORR  V5.B16, result, result

// STRING_STOPS marks in R0 the quotes, backslashes and control characters of the text.
#define STRING_STOPS \
	HALF_STOPS(TEXT0, V2.B16); \
	HALF_STOPS(TEXT1, V3.B16); \
	MARKS

// NOTE_WIDE notes in wide whether STRING_STOPS has seen non-ASCII, for Go to check.
#define NOTE_WIDE(wide) \
	VMOV  V23.D[0], R0;     \
	VMOV  V23.D[1], R1;     \
	ORR   R1, R0;           \
	ORR   R0>>32, R0;       \
	ANDW  $0x80808080, R0;  \
	MOVWU wide, R1;         \
	ORR   R1, R0;           \
	MOVW  R0, wide

// EXPECT_ROLE jumps to bad unless the byte at n(R0) has a role in the table at R2.
#define EXPECT_ROLE(n, role, bad) \
	MOVBU n(R0), R1;    \
	MOVBU (R2)(R1), R1; \
	TST   $role, R1;    \
	BEQ   bad

// ESCAPE goes on at short or long for a valid escape of two or six bytes.
#define ESCAPE(at, unicode, short, long, bad) \
	ADD   at, BASE, R0;                        \
	MOVBU (R0), R1;                            \
	CMP   $0x5c, R1;                           \
	BNE   bad;                                 \
	MOVD  $·escapeRoles(SB), R2;               \
	EXPECT_ROLE(1, const_endsEscape, unicode); \
	B     short;                               \
unicode:                                       \
	MOVBU 1(R0), R1;                           \
	CMP   $0x75, R1;                           \
	BNE   bad;                                 \
	EXPECT_ROLE(2, const_isHexDigit, bad);     \
	EXPECT_ROLE(3, const_isHexDigit, bad);     \
	EXPECT_ROLE(4, const_isHexDigit, bad);     \
	EXPECT_ROLE(5, const_isHexDigit, bad);     \
	B     long

// JUMP_IF_WORD jumps if the four bytes in R2 are these.
#define JUMP_IF_WORD(word, label) \
	MOVD $word, R1; \
	CMP  R1, R2;    \
	BEQ  label

#define WORD_TRUE 0x65757274
#define WORD_NULL 0x6c6c756e
#define WORD_FALS 0x736c6166
