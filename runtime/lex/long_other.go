//go:build !amd64 || purego

package lex

func copyLong(dst []byte, text string) (isPlain bool) {
	copy(dst, text)
	return PlainEnd(text, 0) == len(text)
}

// isLongASCII is only a shortcut. Without vectors it always gives false, and its callers use package utf8.
func isLongASCII(string) bool { return false }
