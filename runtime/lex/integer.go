package lex

import (
	"encoding/binary"
	"math/bits"
	"strconv"
)

// AppendInt is strconv.AppendInt in base 10. It makes up to 16 digits a word at a time.
func AppendInt(dst []byte, n int64) []byte {
	const wordLimit = 100_000_000
	if uint64(n) < 10 {
		return append(dst, '0'+byte(n))
	}
	if uint64(n) >= wordLimit*wordLimit || cap(dst)-len(dst) < 16 {
		return strconv.AppendInt(dst, n, 10)
	}
	if n < wordLimit {
		return appendSignificant(dst, digitsOf(uint64(n)))
	}
	dst = appendSignificant(dst, digitsOf(uint64(n)/wordLimit))
	return binary.LittleEndian.AppendUint64(dst, digitsOf(uint64(n)%wordLimit)|ones*'0')
}

// digitsOf gives the eight digits of a number, the first in the lowest byte. It halves all parts of the word at once,
// dividing by multiplication.
func digitsOf(n uint64) uint64 {
	fours := n/10_000 | n%10_000<<32
	hundreds := fours * 10_486 >> 20 & 0x0000007f_0000007f
	twos := hundreds | (fours-100*hundreds)<<16
	tens := twos * 103 >> 10 & 0x000f_000f_000f_000f
	return tens | (twos-10*tens)<<8
}

// appendSignificant leaves out leading zeros, but not the last digit. dst has room for a word.
func appendSignificant(dst []byte, digits uint64) []byte {
	zeros := bits.TrailingZeros64(digits|1<<56) / 8
	binary.LittleEndian.PutUint64(dst[len(dst):cap(dst)], (digits|ones*'0')>>(8*zeros))
	return dst[:len(dst)+8-zeros]
}
