package json

import (
	"strings"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
)

type framer struct {
	walker
	event event.Event
	// skipping is set while the rest of an overflowing record goes by.
	skipping bool
	// walked is the length of the leftover text in which no whole record was found.
	walked int
}

func (f *framer) Cut(text string, supply format.Supply) (int, format.Decoder) {
	walked := min(f.walked, len(text))
	f.walked = 0
	if f.skipping {
		n, after, found := f.skipper.skip(text)
		if !found && supply != format.Ended {
			return len(text), nil
		}
		f.skipping = false
		f.state = after
		if n > 0 {
			return n, nil
		}
	}
	rest := piece{envelope: f.envelope, opening: f.opening, start: f.state, closes: true}
	if supply == format.Ended {
		f.state = state{}
		if text == "" && rest.start.place == top {
			return 0, nil
		}
		return len(text), rest
	}
	n := lastBoundary(text, walked)
	if n > 0 {
		f.state = state{}
		return n, rest
	}
	if f.notWorthWalking(text, walked) {
		f.walked = walked
		return 0, nil
	}
	return f.walk(text, supply)
}

// lastBoundary gives the start of the last line from which decoding can begin afresh, or 0, without scanning the
// records. Such a line starts with "{", and the text before it does not end in a comma, a colon or "[". In valid JSON
// that object is at the top level, and after invalid JSON it is where the skipper would go on.
func lastBoundary(text string, from int) int {
	from = max(from-1, 0)
	if strings.IndexByte(text[from:], '\n') < 0 {
		return 0
	}
	for end := len(text) - 1; ; {
		i := strings.LastIndexByte(text[from:max(end, from)], '\n')
		if i < 0 {
			return 0
		}
		end = from + i
		if text[end+1] != '{' {
			continue
		}
		before := strings.TrimRight(text[:end], " \t\r\n")
		if before != "" && !strings.Contains(",:[", before[len(before)-1:]) {
			return end + 1
		}
	}
}

// notWorthWalking keeps a large record that arrives in small reads from being scanned for each of them.
func (f *framer) notWorthWalking(text string, walked int) bool {
	const large = 64 << 10
	if walked < large || len(text) >= 2*walked || len(text) > f.w.Limits.EventSize {
		return false
	}
	return !strings.Contains("}]", text[len(text)-1:]) && !strings.Contains(text[walked:], "\n")
}

// walk cuts after the last whole record.
func (f *framer) walk(text string, supply format.Supply) (int, format.Decoder) {
	start, mark := f.state, f.w.Mark()
	f.text = text
	f.at = 0
	f.supply = supply
	defer f.forgetText()
	r := record{kind: good}
	for r.kind == good || r.kind == bad {
		r = f.next(&f.event)
		f.w.Release(mark)
	}
	if r.kind == overflowing {
		if r.start == 0 && f.skipper.start == start {
			f.skipping = true
			return len(text), format.Rejection(f.reason)
		}
		// It gets a piece of its own, from the next call.
		f.at = r.start
	}
	if f.at == 0 && f.state == start {
		f.walked = len(text)
		return 0, nil
	}
	return f.at, piece{envelope: f.envelope, opening: f.opening, start: start, closes: f.place == top}
}

// forgetText keeps an idle stream from holding on to its last chunk.
func (f *framer) forgetText() {
	f.text = ""
	f.event = event.Event{}
}

func (f *framer) Preamble() (string, bool) {
	opening := "["
	if f.enveloped || f.place == afterEnvelope {
		opening = `{"` + f.envelope + `":[`
	}
	// Each is the shortest JSON that leaves a walker in that place.
	preambles := [...]string{top: "", beforeElement: opening + "{},", afterElement: opening + "{}", afterEnvelope: opening + "]"}
	return preambles[f.place], !f.skipping
}
