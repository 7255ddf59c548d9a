//go:build !purego

package lex

// copyLong copies text of at least longText bytes to as many, and reports whether none of them is unplain.
//
//go:noescape
func copyLong(dst []byte, text string) (isPlain bool)

// isLongASCII takes text of at least longText bytes.
//
//go:noescape
func isLongASCII(text string) bool
