#define QUOTES      Y8
#define BACKSLASHES Y9
#define SPACES      Y10
#define DIGIT_BIAS  Y11
#define DIGIT_TOP   Y12

#define BROADCAST(byte, X, Y) \
	MOVL         $byte, AX; \
	VMOVD        AX, X;     \
	VPBROADCASTB X, Y

// Adding the bias moves '0'..'9' to the ten lowest signed bytes.
#define LOAD_CONSTANTS \
	BROADCAST(0x22, X8, QUOTES);      \
	BROADCAST(0x5c, X9, BACKSLASHES); \
	BROADCAST(0x20, X10, SPACES);     \
	BROADCAST(0x50, X11, DIGIT_BIAS); \
	BROADCAST(0x89, X12, DIGIT_TOP)

// STRING_END jumps to rare if Y1 has an escape, a control character or non-ASCII before its first quote.
// (As signed bytes, the last two are both below a space.) Otherwise AX is the quote's place, or the carry is set.
#define STRING_END(rare) \
	VPCMPEQB  Y1, QUOTES, Y2;      \
	VPMOVMSKB Y2, AX;              \
	VPCMPGTB  Y1, SPACES, Y3;      \
	VPCMPEQB  Y1, BACKSLASHES, Y4; \
	VPOR      Y3, Y4, Y3;          \
	VPMOVMSKB Y3, CX;              \
	BLSMSKL   AX, R11;             \
	TESTL     R11, CX;             \
	JNZ       rare;                \
	TZCNTL    AX, AX

// ALLOW_WIDE follows a jump to rare. It notes any non-ASCII in wide, for Go to check, and goes back to
// ended if that was all. Otherwise CX is the place of the first escape or control character.
#define ALLOW_WIDE(wide, escaped, ended) \
	VPMOVMSKB Y1, R14;     \
	ORL       R14, wide;   \
	ANDNL     CX, R14, CX; \
	ANDL      R11, CX;     \
	JNZ       escaped;     \
	TZCNTL    AX, AX;      \
	JMP       ended;       \
escaped:                       \
	TZCNTL CX, CX

#define HEX_DIGIT(at, n) \
	MOVBLZX n(BASE)(at*1), CX; \
	ANDB    (R14)(CX*1), AX

// ESCAPE goes on at short or long for a valid escape of two or six bytes.
#define ESCAPE(at, short, long, bad) \
	CMPB    (BASE)(at*1), $0x5c;              \
	JNE     bad;                              \
	LEAQ    ·escapeRoles(SB), R14;            \
	MOVBLZX 1(BASE)(at*1), CX;                \
	TESTB   $const_endsEscape, (R14)(CX*1);   \
	JNZ     short;                            \
	CMPB    CX, $0x75;                        \
	JNE     bad;                              \
	MOVL    $const_isHexDigit, AX;            \
	HEX_DIGIT(at, 2);                         \
	HEX_DIGIT(at, 3);                         \
	HEX_DIGIT(at, 4);                         \
	HEX_DIGIT(at, 5);                         \
	JZ      bad;                              \
	JMP     long
