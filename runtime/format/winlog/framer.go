package winlog

import (
	"strings"

	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// lookahead is the most that is read to tell what a tag, a comment or a declaration is.
const lookahead = 4 << 10

type framer struct {
	limits value.Limits
	// search is how far the leftover text is known to have no end. It is zero if the search has not begun.
	search search
	// skipping is set while the rest of an oversized record goes by.
	skipping bool
}

func (f *framer) Cut(text string, supply format.Supply) (int, format.Decoder) {
	isAll := supply == format.Ended
	if f.search.from > len(text) {
		f.search = search{} // the stream has forgotten its leftover text, which comes again
	}
	if f.skipping {
		n := f.skip(text, isAll)
		if n > 0 || f.skipping {
			return n, nil
		}
	}
	if text == "" {
		return 0, nil
	}
	if isAll {
		f.search = search{}
		return len(text), Format{}
	}
	n := f.wholeRecords(text)
	if n > 0 {
		return n, Format{}
	}
	if f.search.from > f.limits.EventSize {
		f.skipping = true
		return f.takeSearched(), format.Rejection(format.TooLarge(f.limits))
	}
	return 0, nil
}

// wholeRecords gives the length of the records that have ended, with what stands between and behind them.
func (f *framer) wholeRecords(text string) (n int) {
	for {
		if f.search.from == 0 {
			filler, isKnown := fillerLength(text[n:], false)
			n += filler
			if !isKnown {
				return n
			}
			f.search = newSearch()
		}
		length, isFound := f.search.end(text[n:], false)
		if !isFound {
			return n
		}
		f.search = search{}
		n += length
	}
}

// skip gives how much of the text belongs to the oversized record.
func (f *framer) skip(text string, isAll bool) int {
	length, isFound := f.search.end(text, isAll)
	if !isFound {
		return f.takeSearched()
	}
	f.skipping = false
	f.search = search{}
	return length
}

// takeSearched gives the length of the text that has no end in it. The search goes on in what follows.
func (f *framer) takeSearched() int {
	n := f.search.from
	f.search.from = 0
	return n
}

func (f *framer) Preamble() (string, bool) { return "", !f.skipping }

// wrappings are the markup that may stand between records.
var wrappings = []struct{ opener, closer string }{
	{"<Events>", ""}, {"</Events>", ""}, {"<Events/>", ""}, {"<Events ", ">"}, {"<?", "?>"}, {"<!--", "-->"}, {format.ByteOrderMark, ""},
}

// fillerLength gives the length of what starts a text and is part of no record. isKnown says that a record follows.
func fillerLength(text string, isAll bool) (n int, isKnown bool) {
	for {
		n = lex.SkipSpace(text, n)
		length := format.HoleSize(text[n:])
		if length == 0 {
			length, isKnown = wrappingLength(text[n:], isAll)
		}
		if length == 0 {
			return n, isKnown
		}
		n += length
	}
}

// wrappingLength gives 0 if the text starts with none of the wrappings. isKnown is false if more text may change that.
func wrappingLength(text string, isAll bool) (length int, isKnown bool) {
	text = text[:min(len(text), lookahead)]
	isFinal := isAll || len(text) == lookahead
	for _, wrapping := range wrappings {
		if len(text) < len(wrapping.opener) && strings.HasPrefix(wrapping.opener, text) {
			return 0, isFinal
		}
		rest, isOpened := strings.CutPrefix(text, wrapping.opener)
		if !isOpened {
			continue
		}
		inside, _, isClosed := strings.Cut(rest, wrapping.closer)
		if strings.Contains(inside, "<Event") {
			return 0, true // it may have been cut off, and must not hide an event
		}
		if !isClosed {
			return 0, isFinal
		}
		return len(wrapping.opener) + len(inside) + len(wrapping.closer), true
	}
	return 0, true
}

// search finds where a record ends: behind its </Event>, or, if it was cut off, before the next event.
type search struct {
	// from is where the next tag may start.
	from int
	// nested counts the open elements inside the record that are also called Event.
	nested int
}

// newSearch starts after the first byte, so that the record's own start tag is not taken for the start of the next
// event.
func newSearch() search { return search{from: 1} }

// end gives the length of the record that starts a text. If it is not found, the search can go on in a longer text.
func (s *search) end(text string, isAll bool) (length int, isFound bool) {
	const name = "Event"
	for {
		before, after, hasName := strings.Cut(text[s.from:], name)
		if !hasName {
			s.from = max(s.from, len(text)-len("</"+name))
			return len(text), isAll
		}
		nameAt := s.from + len(before)
		kind, tagRest := classify(before, after, isAll)
		switch {
		case kind == undecided:
			s.from = max(s.from, nameAt-len("</"))
			return 0, false
		case kind == nextEvent:
			return nameAt - len("<"), true
		case kind == endTag && s.nested == 0:
			return nameAt + len(name) + tagRest, true
		case kind == endTag:
			s.nested--
		case kind == nestedTag:
			s.nested++
		}
		s.from = nameAt + len(name)
	}
}

// mention is what an occurrence of the word Event is part of.
type mention uint8

const (
	unrelated mention = iota
	undecided
	endTag
	// nextEvent is a start tag that System follows, and nestedTag any other.
	nextEvent
	nestedTag
)

// classify tells what an occurrence of the word Event is, from the text before and after it. For an end tag, it also
// gives the length of the tag after the word.
func classify(before, after string, isAll bool) (_ mention, tagRest int) {
	after = after[:min(len(after), lookahead)]
	isFinal := isAll || len(after) == lookahead
	isStart, isEnd := strings.HasSuffix(before, "<"), strings.HasSuffix(before, "</")
	next := lex.SkipSpace(after, 0)
	switch {
	case !isStart && !isEnd:
		return unrelated, 0
	case next == len(after) && !isFinal:
		return undecided, 0
	case isEnd && strings.HasPrefix(after[next:], ">"):
		return endTag, next + 1
	case isEnd, next == 0 && !strings.HasPrefix(after, ">"):
		return unrelated, 0
	}
	tag, child, _ := strings.Cut(after, "<")
	switch {
	case strings.HasPrefix(child, "System"):
		return nextEvent, 0
	case strings.HasPrefix("System", child) && !isFinal:
		return undecided, 0
	case strings.Contains(tag, "/>"):
		return unrelated, 0
	}
	return nestedTag, 0
}
