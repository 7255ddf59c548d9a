package scan

import (
	"errors"
	"fmt"

	"github.com/pipec-dev/pipec/runtime/lex"
)

// Quirks are the ways in which valid JSON can differ from the form that events have. Tidy removes them.
type Quirks uint8

const (
	spaced Quirks = 1 << iota
	badUTF8
	// doubtfulKeys means that a key may be repeated, or hide its text behind an escape.
	doubtfulKeys
	// compacted means that the roaming pass has already done Tidy's work.
	compacted
)

// ErrIncomplete means that the text ends inside the value.
var ErrIncomplete = errors.New("invalid JSON: the value is cut short")

// DepthError means that a value is nested deeper than this limit.
type DepthError int

func (e DepthError) Error() string {
	return fmt.Sprintf("nested deeper than limits.depth (%d levels)", int(e))
}

// SyntaxError describes malformed JSON without quoting it.
type SyntaxError struct {
	Offset   int
	Expected string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("invalid JSON: expected %s at byte %d", e.Expected, e.Offset+1)
}

// Scanner holds what one goroutine needs to scan. It learns from the text that it sees.
type Scanner struct {
	table    *Table
	maxDepth int
	stack    []frame
	objects  uint64
	keys     *keySet
	shapes   shapes
	roamer   *roamer
}

// NewScanner returns a scanner for the table's fields.
func NewScanner(table *Table, maxDepth int) *Scanner {
	return &Scanner{table: table, maxDepth: maxDepth}
}

// Scan validates the value at the start of text, and gives its length. It fills spans, which are
// meaningful only if there are no quirks, or after Tidy.
func (s *Scanner) Scan(text string, spans []Span) (int, Quirks, error) {
	clear(spans)
	if !hasVectors || len(text) < vectorSize || text[0] != '{' {
		return s.plain(text, spans)
	}
	triesShapes := s.shapes.beginScan()
	if triesShapes {
		end := s.shapes.match(text, spans)
		if end > 0 {
			return end, 0, nil
		}
	}
	end, quirks, err := s.shapeless(text, spans)
	if triesShapes && err == nil && quirks == 0 {
		s.shapes.learn(text[:end], spans)
	}
	return end, quirks, err
}

// shapeless scans a text that matches no known shape.
func (s *Scanner) shapeless(text string, spans []Span) (int, Quirks, error) {
	if s.roamer == nil {
		s.roamer = newRoamer(s.table, s.maxDepth)
	}
	end := s.roamer.scan(text, spans)
	switch end {
	case 0:
		return s.plain(text, spans)
	case len(s.roamer.compacted()):
		return end, 0, nil
	default:
		return end, spaced | compacted, nil
	}
}

// Tidy appends the value that was scanned last without its quirks, and makes spans fit the new text. dst must be empty.
func (s *Scanner) Tidy(dst []byte, text string, quirks Quirks, spans []Span) []byte {
	if quirks&compacted != 0 {
		return append(dst, s.roamer.compacted()...)
	}
	dst = Tidy(dst, text, quirks)
	clear(spans)
	if len(spans) > 0 {
		s.table.Root.Locate(lex.View(dst), 0, spans)
	}
	return dst
}
