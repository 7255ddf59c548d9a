package syslog

import (
	"strconv"
	"strings"

	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/value"
)

// framer cuts messages that start with their length (RFC 6587) or end with a line end or a NUL.
type framer struct {
	limit int
	emit  func(text, fault string)
	// skip is how many bytes of an oversized or abandoned message are still to come, or restOfLine.
	skip int
	// searched is how much of the leftover text is known to have no end.
	searched int
}

const (
	// restOfLine is the skip for a message without a length, which goes on up to the next line end or NUL.
	restOfLine = -1
	// longestPrefix is how much text may hold a length, its space and the message's first byte.
	longestPrefix = 12
)

// announced gives the sizes of the length prefix that starts a text and of its message, or zeros if there is no prefix.
// Only a "<" behind it shows that a number is one.
func announced(text string) (prefix, size int) {
	digits, rest, _ := strings.Cut(text[:min(len(text), longestPrefix)], " ")
	size, err := strconv.Atoi(digits)
	if text == "" || text[0] < '1' || text[0] > '9' || err != nil || !strings.HasPrefix(rest, "<") {
		return 0, 0
	}
	return len(digits) + 1, size
}

// cut emits the whole messages, and gives how much of the text it is done with.
func (f *framer) cut(text string) (taken int) {
	for taken < len(text) {
		n := f.next(text[taken:])
		if n == 0 {
			break
		}
		taken += n
	}
	return taken
}

// next takes the message that starts a text which is not empty. It gives its size, or 0 if more must come first.
func (f *framer) next(text string) int {
	if f.skip > 0 {
		n := min(f.skip, len(text))
		f.skip -= n
		return n
	}
	if f.skip == 0 && text[0] >= '1' && text[0] <= '9' {
		prefix, size := announced(text)
		if size > 0 {
			return f.nextCounted(text, prefix, size)
		}
	}
	return f.nextLine(text)
}

// nextCounted is next for a message with a length prefix.
func (f *framer) nextCounted(text string, prefix, size int) int {
	switch {
	case size > f.limit:
		f.emitTooLarge(text)
		f.skip = size
		f.searched = 0
		return prefix
	case len(text) < prefix+size:
		return 0
	}
	f.emit(text[prefix:prefix+size], "")
	f.searched = 0
	return prefix + size
}

func (f *framer) emitTooLarge(text string) {
	f.emit(text[:min(len(text), f.limit)], format.TooLarge(value.Limits{EventSize: f.limit}))
}

// indexOfEnd gives the place of the first line feed or NUL, or -1.
func indexOfEnd(text string) int {
	lineFeed := strings.IndexByte(text, '\n')
	if lineFeed >= 0 {
		text = text[:lineFeed]
	}
	nul := strings.IndexByte(text, 0)
	if nul >= 0 {
		return nul
	}
	return lineFeed
}

// nextLine is next for a message that ends with a line feed or a NUL.
func (f *framer) nextLine(text string) int {
	from := f.searched
	end := indexOfEnd(text[from:])
	f.searched = 0
	switch {
	case end >= 0:
		if f.skip == 0 && !format.IsBlank(text[:from+end]) {
			f.emit(text[:from+end], "")
		}
		f.skip = 0
		return from + end + 1
	case f.skip == restOfLine:
		return len(text)
	case len(text) > f.limit:
		f.emitTooLarge(text)
		f.skip = restOfLine
		return len(text)
	}
	f.searched = len(text)
	return 0
}

// abandon makes a dead letter of the start of a message, and passes over its rest.
func (f *framer) abandon(text, fault string) {
	f.emit(text, fault)
	f.searched = 0
	f.skip = restOfLine
	prefix, size := announced(text)
	if size > 0 {
		f.skip = prefix + size - len(text)
	}
}

// finish takes what is left when the connection has ended. A sender that closes it has ended its last line.
func (f *framer) finish(text string, closed bool) {
	if format.IsBlank(text) {
		return
	}
	_, size := announced(text)
	if closed && size == 0 {
		f.emit(text, "")
	} else {
		f.emit(text, "the connection ended in the middle of this message")
	}
}
