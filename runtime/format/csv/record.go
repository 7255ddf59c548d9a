package csv

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/runtime/lex"
)

// Split appends the cells of the record that starts the text, and gives its length with its line end.
// isClosed is false if a quote is still open at the end of the text.
//
// encoding/csv cannot be used on part of a stream, nor say where a record ends.
func Split(cells []string, text string, separator byte) (_ []string, length int, isClosed bool) {
	var rewritten []byte
	return SplitInto(cells, &rewritten, text, separator)
}

// SplitInto is Split with a buffer, to which it appends the cells that are not slices of the text.
func SplitInto(cells []string, rewritten *[]byte, text string, separator byte) (_ []string, length int, isClosed bool) {
	for i := 0; ; i++ {
		cells, i = splitBare(cells, text, i, separator)
		// A cell is an optional space, an optional quoted part, and a bare part.
		var space, quoted string
		open := i
		if i > 0 && separator != ' ' && strings.HasPrefix(text[i:], ` "`) {
			open++
		}
		if open < len(text) && text[open] == '"' {
			end := closingQuote(text, open+1)
			if end < 0 {
				return cells, len(text), false
			}
			space, quoted = text[i:open], text[open+1:end]
			i = end + 1
		}
		start := i
		i = bareEnd(text, i, separator)
		cell := text[start:i]
		isLast := i == len(text) || text[i] == '\n'
		if isLast {
			cell = strings.TrimSuffix(cell, "\r")
		}
		if space != "" || quoted != "" {
			cell = joinCell(rewritten, space, quoted, cell)
		}
		cells = append(cells, cell)
		if isLast {
			return cells, min(i+1, len(text)), true
		}
	}
}

// splitBare appends the cells from start on that have no quote and end in a separator, and gives the place of the next
// cell. It looks at 8 bytes at a time, since most cells are too short for a search of their own to pay.
func splitBare(cells []string, text string, start int, separator byte) (_ []string, next int) {
	for at := start; at+8 <= len(text); at += 8 {
		word := lex.Word(text[at : at+8])
		stops := bytesEqual(word, '"') | bytesEqual(word, '\n')
		beforeStop := stops&-stops - 1 // the bits below the lowest one that is set, or all if none is
		for found := bytesEqual(word, separator) & beforeStop; found != 0; found &= found - 1 {
			end := at + bits.TrailingZeros64(found)/8
			cells = append(cells, text[start:end])
			start = end + 1
		}
		if stops != 0 {
			break
		}
	}
	return cells, start
}

// bytesEqual sets the high bit of each byte of a word that is b, and no other.
func bytesEqual(word uint64, b byte) uint64 {
	const ones, lows = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	differences := word ^ ones*uint64(b)
	return ^(differences&lows + lows | differences | lows)
}

// bareEnd gives the place of the next separator or line feed, or the text's length.
func bareEnd(text string, i int, separator byte) int {
	for i < len(text) && text[i] != separator && text[i] != '\n' {
		i++
	}
	return i
}

// joinCell puts a cell's parts together. In the quoted part, "" stands for a quote and CR LF for a line feed.
func joinCell(rewritten *[]byte, space, quoted, bare string) string {
	if space == "" && bare == "" && strings.IndexByte(quoted, '"') < 0 && strings.IndexByte(quoted, '\r') < 0 {
		return quoted
	}
	out := slices.Grow(*rewritten, len(space)+len(quoted)+len(bare))
	start := len(out)
	out = append(out, space...)
	for i := 0; i < len(quoted); i++ {
		if quoted[i] == '"' || strings.HasPrefix(quoted[i:], "\r\n") {
			i++
		}
		out = append(out, quoted[i])
	}
	out = append(out, bare...)
	*rewritten = out
	return lex.View(out[start:])
}

func closingQuote(text string, from int) int {
	for {
		i := strings.IndexByte(text[from:], '"')
		if i < 0 {
			return -1
		}
		from += i + 1
		if from == len(text) || text[from] != '"' {
			return from - 1
		}
		from++
	}
}

func filled(cells []string) (count int) {
	for _, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			count++
		}
	}
	return count
}

func firstLine(text string) string {
	if end := strings.IndexByte(text, '\n'); end >= 0 {
		return text[:end+1]
	}
	return text
}
