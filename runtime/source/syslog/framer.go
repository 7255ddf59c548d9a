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
	// skip is how much of an oversized message is still to come, or -1 if it is the rest of its line.
	skip int
	// searched is how much of the leftover text is known to have no end.
	searched int
}

// announced gives the sizes of a length prefix and its message, or zeros if text has none.
func announced(text string) (prefix, size int) {
	digits, rest, _ := strings.Cut(text[:min(len(text), 12)], " ")
	size, err := strconv.Atoi(digits)
	if text == "" || text[0] < '1' || text[0] > '9' || err != nil || !strings.HasPrefix(rest, "<") {
		return 0, 0
	}
	return len(digits) + 1, size
}

// cut emits the whole messages, and gives how much of the text it is done with.
func (f *framer) cut(text string) (taken int) {
	for n := -1; n != 0 && taken < len(text); taken += n {
		n = f.next(text[taken:])
	}
	return taken
}

func (f *framer) next(text string) int {
	if n := min(f.skip, len(text)); n > 0 {
		f.skip -= n
		return n
	}
	tooLarge := func() { f.emit(text[:min(len(text), f.limit)], format.TooLarge(value.Limits{EventSize: f.limit})) }
	if text[0]-'1' < 9 && f.skip == 0 {
		if prefix, size := announced(text); size > f.limit {
			tooLarge()
			f.skip, f.searched = size, 0
			return prefix
		} else if size > 0 && len(text) < prefix+size {
			return 0
		} else if size > 0 {
			f.emit(text[prefix:prefix+size], "")
			f.searched = 0
			return prefix + size
		}
	}
	from := f.searched
	end := strings.IndexByte(text[from:], '\n')
	if nul := strings.IndexByte(text[from:from+int(min(uint(end), uint(len(text)-from)))], 0); nul >= 0 {
		end = nul
	}
	f.searched = 0
	switch {
	case end >= 0:
		if f.skip == 0 && !format.IsBlank(text[:from+end]) {
			f.emit(text[:from+end], "")
		}
		f.skip = 0
		return from + end + 1
	case f.skip < 0:
		return len(text)
	case len(text) > f.limit:
		tooLarge()
		f.skip = -1
		return len(text)
	}
	f.searched = len(text)
	return 0
}

// abandon makes a dead letter of the start of a message, and passes over its rest.
func (f *framer) abandon(text, fault string) {
	f.emit(text, fault)
	f.searched = 0
	f.skip = -1
	if prefix, size := announced(text); size > 0 {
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
