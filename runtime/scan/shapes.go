package scan

import (
	"slices"

	"github.com/pipec-dev/pipec/runtime/lex"
)

// Logs repeat their key order. A shape is an event's text with the string bodies and scalars cut out,
// and shapes form a tree of the pieces that are left, such as `","src_ip":"`. An event that follows a
// branch to its end has a structure that the plain pass has accepted before, so only its values need
// checking.
const (
	vectorSize = 32
	maxPieces  = 8192
	// maxBranch bounds the pieces of one shape.
	maxBranch   = 2048
	maxSiblings = 24
	// Every reviewPeriod scans, a tree that misses too often is thrown away.
	reviewPeriod = 8192
	maxRest      = 64 * reviewPeriod
)

// What follows a piece.
const (
	thenString = iota
	thenScalar
	thenPiece
	thenEnd
)

// piece fills one cache line. The assembly reads it.
type piece struct {
	text [vectorSize]byte
	// mask has a bit for each byte of text that counts.
	mask, length uint32
	then         uint32
	// layout counts from 1 into shapes.layouts, on the last piece of a shape.
	layout        uint32
	next, sibling *piece
}

// anchor is a position, counted from the start of the nth piece of the shape.
type anchor struct{ piece, offset uint16 }

// placement says where a field that the program reads lies in the events of one shape.
type placement struct {
	field      uint32
	start, end anchor
}

// walk is the state of a match, which the assembly advances.
type walk struct {
	piece *piece
	at    int
	wide  wideBytes
	// count is how many pieces have matched, and starts is where each of them began.
	count  int
	starts [maxBranch]uint32
	// tail holds the end of a text, which is less than two vectors, and zeros, which match nothing.
	tail [4 * vectorSize]byte
}

// Why the assembly returned.
const (
	missed = iota
	matched
	// stalled means that the value at hand is rare enough to be left to Go.
	stalled
	// unknownKey means that roamer.pending must be learned.
	unknownKey
	// nearEnd means that no whole vector is left for walk.piece, which starts at walk.at.
	nearEnd
)

// shapes is the tree of the shapes that one Scanner has seen.
type shapes struct {
	root *piece
	// stock has pieces that are allocated but not in the tree yet, and used counts those in the tree.
	stock   []piece
	used    int
	layouts [][]placement
	walk    *walk

	scans, misses int
	// resting counts the scans that will skip the tree; the next rest is twice lastRest.
	resting, lastRest int
}

// beginScan counts a scan, and reports whether it should try the tree.
func (s *shapes) beginScan() bool {
	if s.resting > 0 {
		s.resting--
		return false
	}
	s.scans++
	if s.scans == reviewPeriod {
		s.review()
	}
	return true
}

// review throws away a tree that misses often. If it misses more often than not, the next scans skip the tree too.
func (s *shapes) review() {
	switch {
	case s.misses > reviewPeriod/2:
		rest := min(max(2*s.lastRest, reviewPeriod), maxRest)
		*s = shapes{walk: s.walk, resting: rest, lastRest: rest}
	case s.misses > reviewPeriod/4:
		*s = shapes{walk: s.walk}
	default:
		s.scans = 0
		s.misses = 0
		s.lastRest = 0
	}
}

// match gives the length of the event at the start of whole, or 0 if its shape is not known.
func (s *shapes) match(whole string, spans []Span) int {
	if s.root == nil {
		return 0
	}
	w, text := s.walk, whole
	w.piece = s.root
	w.at = 0
	w.count = 0
	w.wide = 0
	// Near its end, the text is swapped for a padded copy in w.tail. tailStart is where that copy starts in whole,
	// and firstInTail is the first piece whose start counts from there.
	tailStart, firstInTail := 0, maxBranch
	for {
		switch advance(w, text) {
		case nearEnd:
			copied := copy(w.tail[:], text[w.at:])
			clear(w.tail[copied:])
			text = lex.View(w.tail[:])
			tailStart = w.at
			firstInTail = w.count
			w.at = 0
			continue
		case matched:
			if !w.wide.areValidIn(whole[:tailStart+w.at]) {
				return 0
			}
			for i := firstInTail; i <= w.count; i++ {
				w.starts[i] += uint32(tailStart)
			}
			for _, p := range s.layouts[w.piece.layout-1] {
				spans[p.field] = Span{w.position(p.start), w.position(p.end)}
			}
			return tailStart + w.at
		case missed:
			return 0
		}
		// The assembly has stalled at a rare value, which is checked here.
		var status lex.Status
		if w.piece.then == thenString {
			w.at, status = lex.StringBody(text, w.at)
		} else {
			w.at, status = lex.Scalar(text, w.at)
		}
		if status&lex.Failed != 0 {
			return 0
		}
		// The assembly may have stopped inside a character, so only the whole text can tell.
		w.wide |= wideBytes(status & lex.BadUTF8)
		w.piece = w.piece.next
	}
}

func (w *walk) position(a anchor) uint32 { return w.starts[a.piece%maxBranch] + uint32(a.offset) }

// learn adds the shape of an event without quirks, if there is room.
func (s *shapes) learn(json string, spans []Span) {
	s.misses++
	if s.used >= maxPieces {
		return
	}
	if s.walk == nil {
		s.walk = new(walk)
	}
	starts := s.walk.starts[:0]
	link := &s.root
	var last *piece
	for start := 0; start < len(json); {
		end, then, next := literalEnd(json, start, last != nil && last.then == thenString)
		for ; start < end; start += vectorSize {
			text, follows := json[start:end], then
			if len(text) > vectorSize {
				text = text[:vectorSize]
				follows = thenPiece
			}
			if len(starts) == maxBranch {
				return
			}
			last = s.intern(link, text, follows)
			if last == nil {
				return
			}
			starts = append(starts, uint32(start))
			link = &last.next
		}
		start = next
	}
	if last.layout == 0 {
		s.layouts = append(s.layouts, layoutOf(spans, starts))
		last.layout = uint32(len(s.layouts))
	}
}

// literalEnd gives the end of the fixed text from i on, what follows it, and where the next begins.
func literalEnd(json string, i int, afterString bool) (end int, then uint32, next int) {
	if afterString {
		i++
	}
	for i < len(json) {
		switch json[i] {
		case '{', '}', '[', ']', ',', ':':
			i++
		case '"':
			end := lex.StringEnd(json, i)
			if json[end] != ':' {
				return i + 1, thenString, end - 1
			}
			i = end
		default:
			return i, thenScalar, lex.ValueEnd(json, i)
		}
	}
	return i, thenEnd, i
}

// intern finds or adds a piece among the siblings at link; nil if there are too many.
func (s *shapes) intern(link **piece, text string, then uint32) *piece {
	for siblings := 0; *link != nil; siblings++ {
		if p := *link; p.then == then && string(p.text[:p.length]) == text {
			return p
		}
		if siblings == maxSiblings {
			return nil
		}
		link = &(*link).sibling
	}
	if len(s.stock) == 0 {
		s.stock = make([]piece, 256)
	}
	p := &s.stock[0]
	s.stock = s.stock[1:]
	s.used++
	copy(p.text[:], text)
	p.mask = uint32(uint64(1)<<len(text) - 1)
	p.length = uint32(len(text))
	p.then = then
	*link = p
	return p
}

func layoutOf(spans []Span, starts []uint32) []placement {
	anchorOf := func(position uint32) anchor {
		i, exact := slices.BinarySearch(starts, position)
		if !exact {
			i--
		}
		return anchor{uint16(i), uint16(position - starts[i])}
	}
	var layout []placement
	for field, span := range spans {
		if span != (Span{}) {
			layout = append(layout, placement{uint32(field), anchorOf(span.Start), anchorOf(span.End)})
		}
	}
	return layout
}
