package sigma

import (
	"encoding/binary"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/pipec-dev/pipec/runtime/lex"
)

// Fold gives the same character for all that differ only in case. For ASCII, that is the lower case.
func Fold(r rune) rune {
	least := r
	if r >= utf8.RuneSelf {
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			least = min(least, other)
		}
	}
	if 'A' <= least && least <= 'Z' {
		return least + 'a' - 'A'
	}
	return least
}

// appendFolded appends the text that the body of a valid JSON string stands for, after Fold.
func appendFolded(dst []byte, body string) []byte {
	// Neither decoding nor Fold makes text longer.
	dst = slices.Grow(dst, len(body))
	room := dst[len(dst) : len(dst)+len(body)]
	read, written := foldASCII(room, body)
	dst = dst[:len(dst)+written]
	if read == len(body) {
		return dst
	}
	rest := lex.AppendUnescaped(dst, body[read:])[len(dst):]
	// This writes over rest, but never past what it has read.
	for _, r := range lex.View(rest) {
		dst = utf8.AppendRune(dst, Fold(r))
	}
	return dst
}

// foldASCII decodes and folds up to the first \u escape or byte beyond ASCII. room is as long as body.
func foldASCII(room []byte, body string) (read, written int) {
	for read < len(body) {
		if read+8 <= len(body) {
			word := lex.Word(body[read : read+8])
			// An addition sets a byte's high bit if the byte is at least some value. Only a byte beyond ASCII
			// carries into later bytes, and those are not kept.
			capitals := (word + (0x80-'A')*lex.Ones) &^ (word + (0x7f-'Z')*lex.Ones) & lex.Highs
			// Shifting a mark by two gives 0x20, the bit that makes a capital lower case.
			binary.LittleEndian.PutUint64(room[written:], word|capitals>>2)
			// This marks the first backslash or byte beyond ASCII.
			stops := (word ^ '\\'*lex.Ones - lex.Ones | word) & lex.Highs
			if stops == 0 {
				read += 8
				written += 8
				continue
			}
			plain := lex.FirstMarked(stops)
			read += plain
			written += plain
		}
		b := body[read]
		switch {
		case b >= utf8.RuneSelf, b == '\\' && body[read+1] == 'u':
			return read, written
		case b == '\\':
			read++
			b = lex.ShortEscape(body[read])
		case b-'A' <= 'Z'-'A':
			b += 'a' - 'A'
		}
		room[written] = b
		read++
		written++
	}
	return read, written
}
