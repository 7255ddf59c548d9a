//go:build !amd64 || purego

package parse

func classify(text, blanks, quotes []byte) bool { return classifyWords(text, blanks, quotes) }
