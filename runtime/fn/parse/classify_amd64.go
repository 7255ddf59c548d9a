//go:build !purego

package parse

import "golang.org/x/sys/cpu"

func classify(text, blanks, quotes []byte) bool {
	if cpu.X86.HasAVX2 {
		return classifyVectors(text, blanks, quotes)
	}
	return classifyWords(text, blanks, quotes)
}

// classifyVectors is classifyWords in AVX2, for at least one block.
//
//go:noescape
func classifyVectors(text, blanks, quotes []byte) bool
