//go:build !purego

package lex

// copyLong copies text of at least longText bytes to dst, which must have room. It reports whether the text is free
// of the bytes that MarkSpecial marks.
//
//go:noescape
func copyLong(dst []byte, text string) (isPlain bool)

// isLongASCII reports whether text of at least longText bytes is all ASCII.
//
//go:noescape
func isLongASCII(text string) bool
