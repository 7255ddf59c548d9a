package lex

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"
)

// Label is a key as it is written in front of a value: between a comma and a colon.
type Label struct {
	// start is copied whole, which is quicker than a copy of the right length.
	start [32]byte
	text  string
}

// NewLabel returns the Label of a key.
func NewLabel(key string) Label {
	label := Label{text: string(AppendQuoted([]byte{','}, key)) + ":"}
	copy(label.start[:], label.text)
	return label
}

// Text gives the label as it is written.
func (l *Label) Text() string { return l.text }

// Append appends the label.
func (l *Label) Append(dst []byte) []byte {
	if len(l.text) > len(l.start) || cap(dst)-len(dst) < len(l.start) {
		return append(dst, l.text...)
	}
	*(*[32]byte)(dst[len(dst):cap(dst)]) = l.start
	return dst[:len(dst)+len(l.text)]
}

// longText is the length from which text is handled in vectors.
const longText = 16

// IsUTF8 is utf8.ValidString, and quicker for ASCII.
func IsUTF8(s string) bool { return len(s) >= longText && isLongASCII(s) || utf8.ValidString(s) }

// CountCharacters is utf8.RuneCountInString, and quicker for ASCII.
func CountCharacters(s string) int {
	if len(s) >= longText && isLongASCII(s) {
		return len(s)
	}
	return utf8.RuneCountInString(s)
}

// AppendQuoted appends s as a JSON string. Each byte of invalid UTF-8 becomes U+FFFD.
func AppendQuoted(dst []byte, s string) []byte {
	size := len(s) + len(`""`)
	if cap(dst)-len(dst) < size {
		dst = slices.Grow(dst, size+len(s)/16+16) // in one step, where appending would take many
	}
	quoted := dst[len(dst) : len(dst)+size]
	body := quoted[1:]
	// Most text needs no escapes. It is checked as it is copied, in words of which the last may overlap the one before.
	var special uint64
	switch {
	case len(s) >= longText:
		isPlain := copyLong(body, s)
		if !isPlain {
			return appendEscaped(dst, s)
		}
	case len(s) >= 8:
		first, last := Word(s), Word(s[len(s)-8:])
		binary.LittleEndian.PutUint64(body, first)
		binary.LittleEndian.PutUint64(body[len(s)-8:], last)
		special = MarkSpecial(first) | MarkSpecial(last)
	case len(s) >= 4:
		first, last := binary.LittleEndian.Uint32(Bytes(s)), binary.LittleEndian.Uint32(Bytes(s[len(s)-4:]))
		binary.LittleEndian.PutUint32(body, first)
		binary.LittleEndian.PutUint32(body[len(s)-4:], last)
		special = MarkSpecial(uint64(first)<<32 | uint64(last))
	default:
		for i := range len(s) {
			body[i] = s[i]
			special |= MarkSpecial(Ones * uint64(s[i]))
		}
	}
	if special != 0 {
		return appendEscaped(dst, s)
	}
	quoted[0] = '"'
	quoted[size-1] = '"'
	return dst[:len(dst)+size]
}
