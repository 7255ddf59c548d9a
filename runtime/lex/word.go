package lex

import "math/bits"

// The functions in this file test eight bytes of text at once. The bytes are held in a uint64, a "word", with the
// first byte in the lowest place. A test gives "marks": a word that has the high bit set in each byte that passed.

const (
	// Ones has 1 in every byte, so Ones*b has b in every byte.
	Ones = 0x0101010101010101
	// Highs has the high bit of every byte.
	Highs = 0x80 * Ones
)

// Word loads the first eight bytes of s, little-endian.
func Word(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// FirstMarked gives the index of the first marked byte, or 8 if there is none.
func FirstMarked(marks uint64) int { return bits.TrailingZeros64(marks) >> 3 }

// MarkByte marks the first byte of a word that equals b, and gives 0 if none does. The XOR makes that byte zero, so the
// subtraction sets its high bit. The borrow can mark later bytes wrongly: only the first mark can be trusted.
func MarkByte(word uint64, b byte) uint64 {
	differences := word ^ Ones*uint64(b)
	return (differences - Ones) &^ differences & Highs
}

// markEvery marks exactly the bytes of a word that equal b. The sum sets a byte's high bit if any of its lower seven
// bits differ, and cannot carry into the next byte.
func markEvery(word uint64, b byte) uint64 {
	const lows = 0x7f * Ones
	differences := word ^ Ones*uint64(b)
	return ^(differences&lows + lows | differences) & Highs
}

// MarkQuoteOrBackslash is MarkByte for " and \ at once. Only the first mark can be trusted.
func MarkQuoteOrBackslash(word uint64) uint64 {
	return ((word ^ Ones*'"' - Ones) | (word ^ Ones*'\\' - Ones)) &^ word & Highs
}

// MarkSpecial marks the bytes that cannot be copied into a JSON string unchecked: quotes, backslashes, control
// characters and bytes beyond ASCII. Only the first mark can be trusted.
func MarkSpecial(word uint64) uint64 {
	return ((word ^ Ones*'"' - Ones) | (word ^ Ones*'\\' - Ones) | (word - Ones*' ') | word) & Highs
}
