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
