package content

import (
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/pipec-dev/pipec/runtime/charset"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/unpack"
)

// Opening is what stands before a file's first record. Most files have none.
type Opening string

// The openings.
const (
	// Hole is the NULs that a writer leaves when it goes on at its old offset after a truncation.
	Hole        Opening = "hole"
	UTF8Mark    Opening = "utf-8"
	UTF16LEMark Opening = "utf-16le"
	UTF16BEMark Opening = "utf-16be"
)

// Encoding gives the encoding that a byte-order mark stands for, and nil for any other Opening.
func (o Opening) Encoding() charset.Encoding {
	switch o {
	case UTF8Mark:
		return unicode.UTF8
	case UTF16LEMark:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case UTF16BEMark:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	default:
		return nil
	}
}

// openingOf looks at the first bytes of a text that is not compressed.
func openingOf(start string) Opening {
	switch {
	case strings.HasPrefix(start, "\x00\x00"): // a single NUL may be half of a character in UTF-16
		return Hole
	case strings.HasPrefix(start, format.ByteOrderMark):
		return UTF8Mark
	case strings.HasPrefix(start, unpack.LittleEndianMark):
		return UTF16LEMark
	case strings.HasPrefix(start, unpack.BigEndianMark):
		return UTF16BEMark
	}
	return ""
}

// packedOpening gives the Opening of what a file's first size bytes unpack to.
func packedOpening(file io.ReaderAt, size int64) Opening {
	text := unpack.NewLiveReader(io.NewSectionReader(file, 0, size))
	defer text.Close()
	var start [len(format.ByteOrderMark)]byte
	n, _ := unpack.Fill(text, start[:]) // reading on will meet any error again
	if text.UTF16Mark() != "" {
		return openingOf(text.UTF16Mark())
	}
	return openingOf(string(start[:n]))
}
