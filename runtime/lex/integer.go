package lex

import (
	"encoding/binary"
	"math/bits"
	"strconv"
)

// ShortDigits reads text that is only decimal digits, and too few of them to overflow.
func ShortDigits(text string) (n int64, ok bool) {
	const safeDigits = 18
	if text == "" || len(text) > safeDigits {
		return 0, false
	}
	for i := range len(text) {
		digit := text[i] - '0'
		if digit > 9 {
			return 0, false
		}
		n = n*10 + int64(digit)
	}
	return n, true
}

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
		return appendShort(dst, uint64(n))
	}
	dst = appendShort(dst, uint64(n)/wordLimit)
	return binary.LittleEndian.AppendUint64(dst, digitsOf(uint64(n)%wordLimit)|Ones*'0')
}

// digitsOf gives the eight digits of a number, the first in the lowest byte. It splits the number into two groups of
// four digits, then four of two, then eight of one. Each split divides all groups at once: multiplying by 10486 and
// shifting by 20 divides by 100, and multiplying by 103 and shifting by 10 divides by 10.
func digitsOf(n uint64) uint64 {
	fours := n/10_000 | n%10_000<<32
	hundreds := fours * 10_486 >> 20 & 0x0000007f_0000007f
	twos := hundreds | (fours-100*hundreds)<<16
	tens := twos * 103 >> 10 & 0x000f_000f_000f_000f
	return tens | (twos-10*tens)<<8
}

var powersOfTen = [16]uint64{1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// appendShort takes a number of one to eight digits, and a dst with room for eight. The count of digits does not
// depend on digitsOf, so the processor knows dst's new length without waiting for the digits.
func appendShort(dst []byte, n uint64) []byte {
	count := bits.Len64(n) * 1233 >> 12 // 1233/4096 is the logarithm of 2, so this may be one short
	// This adds 1, without a branch, if n is at least 10^count.
	count += int((powersOfTen[count&15] - 1 - n) >> 63)
	binary.LittleEndian.PutUint64(dst[len(dst):cap(dst)], (digitsOf(n)|Ones*'0')>>((64-8*count)&63))
	return dst[:len(dst)+count]
}
