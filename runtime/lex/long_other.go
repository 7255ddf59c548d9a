//go:build !amd64 || purego

package lex

func copyLong(dst []byte, text string) (isPlain bool) {
	copy(dst, text)
	return PlainEnd(text, 0) == len(text)
}

// isLongASCII may be false for ASCII too, which is then checked as any other text is.
func isLongASCII(string) bool { return false }
