package json

import (
	"errors"
	"strings"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/scan"
)

// place is where in a stream the next record would be.
type place uint8

const (
	top place = iota
	beforeElement
	afterElement
	// afterEnvelope is between the end of an envelope's list and its closing brace.
	afterEnvelope
)

// state is all that a walker carries from one record to the next.
type state struct {
	place place
	// enveloped says that the open array is an envelope's list.
	enveloped bool
}

type recordKind uint8

const (
	// none means that the text holds no further whole record.
	none recordKind = iota
	good
	bad
	// overflowing is a bad record that is over the size limit and goes on beyond the text.
	overflowing
)

// record is small enough for the compiler to keep it in registers.
type record struct {
	kind       recordKind
	start, end int
}

// walker finds records. The framer and the decoder both use it, so they agree on where each one ends.
type walker struct {
	w                 *event.Workspace
	envelope, opening string
	state
	text   string
	at     int
	supply format.Supply
	// closes says that an array which is still open at the end of the text was cut short.
	closes bool
	// skipper is left in the middle of an overflowing record.
	skipper skipper
	// reason says what is wrong with the latest record, if that is not good.
	reason string
}

// cutShort gives the empty record that stands for the missing end of an array.
func (k *walker) cutShort(at int) record {
	k.reason = "invalid JSON: the array is not closed"
	return record{bad, at, at}
}

// next finds the next record, and scans a good one into e.
func (k *walker) next(e *event.Event) record {
	for {
		i := k.skipFiller()
		if i == len(k.text) {
			if k.closes && k.place != top {
				k.state = state{}
				return k.cutShort(i)
			}
			return record{}
		}
		switch b := k.text[i]; {
		case b == '{' && k.place == top && k.envelope == "", b != ']' && b != ',' && k.place == beforeElement:
			return k.scan(e, i)
		case k.place == top:
			r, opened := k.open(e, i)
			if !opened {
				return r
			}
		case k.place == afterEnvelope:
			r, closed := k.closeEnvelope(e, i)
			if !closed {
				return r
			}
		case b == ',':
			k.at = i + 1
			k.place = beforeElement
		case b == ']':
			k.at = i + 1
			k.place = top
			if k.enveloped {
				k.state = state{place: afterEnvelope}
			}
		default:
			k.state = state{}
			return k.cutShort(k.at)
		}
	}
}

// skipFiller gives the index of the next byte that matters. It consumes filler only up to the last line
// end, so that the indentation of a record stays with it.
func (k *walker) skipFiller() int {
	for i := k.at; ; i++ {
		switch {
		case i == len(k.text):
			return i
		case k.text[i] == '\n', k.text[i] == ',' && k.place == top: // as in lines cut from an array
			k.at = i + 1
		case k.text[i] == format.ByteOrderMark[0] && strings.HasPrefix(k.text[i:], format.ByteOrderMark):
			i += len(format.ByteOrderMark) - 1
			k.at = i + 1
		case k.text[i] == 0:
			k.at = i + format.HoleSize(k.text[i:])
			i = k.at - 1
		case !lex.IsSpace(k.text[i]):
			return i
		case i-k.at > k.w.Limits.EventSize:
			k.at = i
		}
	}
}

// open enters the array or envelope at i. If there is none, it gives the record that is there.
func (k *walker) open(e *event.Event, i int) (r record, opened bool) {
	text := k.window(i)
	var end int
	var undecided bool
	switch {
	case text[i] == '[':
		end, undecided = k.arrayOpening(e, text, i)
	case k.envelope != "":
		end, undecided = tokensEnd(text, i, "{", `"`+k.envelope+`"`, ":", "[")
	}
	if undecided && text[i] == '[' && k.supply == format.Ended && !k.closes {
		end = i + 1 // the framer saw the first element, in the next piece
	}
	switch {
	case end > 0:
		k.at = end
		k.state = state{place: beforeElement, enveloped: text[i] == '{'}
		return record{}, true
	case undecided && k.mayGrow(text):
		return record{}, false
	}
	return k.scan(e, i), false
}

// arrayOpening tells an array from a line of text such as "[INFO] started", by its first element.
func (k *walker) arrayOpening(e *event.Event, text string, i int) (end int, undecided bool) {
	first := lex.SkipSpace(text, i+1)
	if first < len(text) && (text[first] == '{' || text[first] == ']') {
		return i + 1, false
	}
	n, err := k.w.Scan(e, text[first:])
	if err != nil {
		return 0, errors.Is(err, scan.ErrIncomplete)
	}
	after := lex.SkipSpace(text, first+n)
	if after < len(text) && (text[after] == ',' || text[after] == ']') {
		return i + 1, false
	}
	return 0, after == len(text)
}

// tokensEnd gives the end of some tokens at i, with any space between them, or 0 if they are not there. undecided says
// that the text ends before that is certain.
func tokensEnd(text string, i int, tokens ...string) (end int, undecided bool) {
	for _, token := range tokens {
		rest := text[lex.SkipSpace(text, i):]
		if !strings.HasPrefix(rest, token) {
			return 0, strings.HasPrefix(token, rest)
		}
		i = len(text) - len(rest) + len(token)
	}
	return i, false
}

// closeEnvelope passes over the members that follow an envelope's list.
func (k *walker) closeEnvelope(e *event.Event, i int) (r record, closed bool) {
	text := k.window(i)
	n := len("}")
	var err error
	if text[i] == ',' {
		n, err = k.w.Scan(e, "{"+text[i+1:])
	} else if text[i] != '}' {
		k.state = state{}
		return k.cutShort(k.at), false
	}
	if err == nil {
		k.at = i + n
		k.state = state{}
		return record{}, true
	}
	return k.fail(i, err), false
}

// window is as much of the text as a record at i may take.
func (k *walker) window(i int) string { return k.text[:min(len(k.text), i+k.w.Limits.EventSize)] }

// mayGrow reports whether more text may come for a record, and would still fit in its window.
func (k *walker) mayGrow(window string) bool {
	return k.supply != format.Ended && len(window) == len(k.text)
}

var errNotObject = errors.New("not a JSON object")

func (k *walker) scan(e *event.Event, i int) record {
	if k.text[i] != '{' {
		if k.supply != format.Ended && strings.HasPrefix(format.ByteOrderMark, k.text[i:]) {
			return record{}
		}
		return k.fail(i, errNotObject)
	}
	n, err := k.w.Scan(e, k.window(i)[i:])
	if err != nil {
		return k.fail(i, err)
	}
	k.at = i + n
	if k.place != top {
		k.place = afterElement
	}
	return record{kind: good, start: i, end: k.at}
}

// fail finds the end of the bad record at i.
func (k *walker) fail(i int, err error) record {
	window := k.window(i)
	incomplete := errors.Is(err, scan.ErrIncomplete)
	if incomplete && k.mayGrow(window) {
		return record{}
	}
	tooLarge := incomplete && len(window) < len(k.text)
	k.skipper = skipper{
		start:   k.state,
		opening: k.opening,
		indent:  indentation(k.text, i),
		// A value that is only too large or too deep has correct brackets. In an array, nothing else shows an element's end.
		balanced: tooLarge || errors.As(err, new(scan.DepthError)) || k.place == beforeElement,
	}
	n, after, found := k.skipper.skip(k.text[i:])
	r := record{bad, i, i + n}
	k.reason = err.Error()
	if n > k.w.Limits.EventSize && (tooLarge || !found) {
		k.reason = format.TooLarge(k.w.Limits)
	}
	switch {
	case found, k.supply == format.Ended:
	case len(window) < len(k.text):
		r.kind = overflowing
		after = k.state
	case k.supply == format.Paused && k.place == top && strings.IndexByte(k.text[i:], '\n') == len(k.text)-i-1:
		// The bad record is one whole line. It ends here, since the next line may not come soon.
	default:
		return record{}
	}
	if !found && r.kind == bad {
		r.end = len(k.text)
	}
	k.at = r.end
	k.state = after
	return r
}

// indentation gives how far the record at i is indented, or 0 if the record does not start its line.
func indentation(text string, i int) int {
	before := strings.TrimRight(text[:i], " \t")
	if before != "" && before[len(before)-1] != '\n' {
		return 0
	}
	return i - len(before)
}
