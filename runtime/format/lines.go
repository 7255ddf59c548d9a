package format

import (
	"iter"
	"strings"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// LineCutter is the part of a Framer that all formats with one record per line share.
type LineCutter struct {
	Limits value.Limits
	// skipping is set while the rest of an oversized line goes by.
	skipping bool
	// searched is how much of the leftover text is known to have no line end.
	searched int
}

// Cut is Framer.Cut, where whole lines get this decoder.
func (c *LineCutter) Cut(text string, supply Supply, decoder Decoder) (int, Decoder) {
	n, rejection, areLines := c.WholeLines(text, supply)
	if areLines {
		return n, decoder
	}
	return n, rejection
}

// WholeLines gives the length of the whole lines that start a text. If areLines is false, there are none, and n and
// rejection are what Framer.Cut must return: for a hole, for an oversized line, or to wait for more text.
func (c *LineCutter) WholeLines(text string, supply Supply) (n int, rejection Decoder, areLines bool) {
	searched := min(c.searched, len(text))
	c.searched = 0
	if text != "" && text[0] == 0 && !c.skipping {
		return HoleSize(text), nil, false
	}
	if strings.HasPrefix(text, ByteOrderMark+"\x00") && !c.skipping {
		return len(ByteOrderMark), nil, false
	}
	first := strings.IndexByte(text[searched:], '\n')
	switch {
	case c.skipping && first < 0:
		return len(text), nil, false
	case c.skipping:
		c.skipping = false
		return first + 1, nil, false
	case text == "":
		return 0, nil, false
	case supply == Ended:
		return len(text), nil, true
	case first >= 0:
		return strings.LastIndexByte(text, '\n') + 1, nil, true
	case len(text) > c.Limits.EventSize+len(ByteOrderMark+"\r"):
		c.skipping = true
		return len(text), Rejection(TooLarge(c.Limits)), false
	}
	c.searched = len(text)
	return 0, nil, false
}

// BetweenLines reports false in the middle of an oversized line.
func (c *LineCutter) BetweenLines() bool { return !c.skipping }

type lineFramer struct {
	lines   LineCutter
	decoder Decoder
}

// NewLineFramer gives the Framer of a format in which each line stands by itself.
func NewLineFramer(w *event.Workspace, decoder Decoder) Framer {
	return &lineFramer{LineCutter{Limits: w.Limits}, decoder}
}

func (f *lineFramer) Cut(text string, supply Supply) (int, Decoder) {
	return f.lines.Cut(text, supply, f.decoder)
}

func (f *lineFramer) Preamble() (string, bool) { return "", f.lines.BetweenLines() }

// IsTooLarge reports whether a line is over the size limit. That includes a long line that JSON's escapes would make
// far larger than the limit, as many control characters do.
func IsTooLarge(text string, limits value.Limits) bool {
	const short = 64 << 10
	if len(text) > limits.EventSize {
		return true
	}
	return len(text) > max(limits.EventSize/4, short) && lex.QuotedSize(text) > limits.EventSize*3/2
}

// Records yields the lines that are not blank, or the whole text as one.
func Records(text string, first int64, whole bool, out Output) iter.Seq2[int64, string] {
	return func(yield func(int64, string) bool) {
		limits := out.Workspace().Limits
		switch {
		case whole && IsTooLarge(text, limits):
			out.Reject(text, first, TooLarge(limits))
		case whole:
			yield(first, TrimStart(text))
		default:
			for number, line := range Lines(text, first, out) {
				if !IsBlank(line) && !yield(number, line) {
					return
				}
			}
		}
	}
}

// Lines yields each line that is not empty, with its number and without its line end, hole or byte-order mark.
// It rejects those that are over the size limit.
func Lines(text string, first int64, out Output) iter.Seq2[int64, string] {
	return func(yield func(int64, string) bool) {
		limits := out.Workspace().Limits
		for number := first; text != ""; number++ {
			line := text
			if end := strings.IndexByte(text, '\n'); end >= 0 {
				line, text = text[:end], text[end+1:]
			} else {
				text = ""
			}
			line = TrimStart(strings.TrimSuffix(line, "\r"))
			if IsTooLarge(line, limits) {
				out.Reject(line, number, TooLarge(limits))
			} else if line != "" && !yield(number, line) {
				return
			}
		}
	}
}

// LineRejection is a Decoder that makes each line a dead letter, for this reason.
type LineRejection string

// Decode implements Decoder.
func (r LineRejection) Decode(text string, first int64, out Output) {
	for number, line := range Lines(text, first, out) {
		if !IsBlank(line) {
			out.Reject(line, number, string(r))
		}
	}
}

// IsBlank reports whether a line is only whitespace.
func IsBlank(line string) bool { return lex.SkipSpace(line, 0) == len(line) }
