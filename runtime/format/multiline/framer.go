package multiline

import (
	"slices"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
)

const (
	// cutPatience is the least time that the first pieces of a line which a container runtime has split wait for the
	// rest.
	cutPatience = 10 * time.Second
	// farBehind is how many bytes of other streams end a waiting record, so that a quiet stream does not hold up a busy
	// one.
	farBehind = 192 << 10
	// shortRest is the size up to which the held lines are parsed again whenever more text comes.
	shortRest = 4 << 10
)

// framer implements format.Holding. It keeps nothing of the lines that it holds, and reads them again with the next ones.
type framer struct {
	format    Format
	workspace *event.Workspace
	cutter    format.LineCutter
	// taken is how much of the stream has been cut, and rest how much was left at the last reading.
	taken int64
	rest  int
	// arrivals say when the text that is held has come, oldest first.
	arrivals []arrival
	// now is zero unless Expire has come before this Cut.
	now, due time.Time
}

// arrival is the text up to an offset in the stream. It came between two times.
type arrival struct {
	end         int64
	first, last time.Time
}

func (f *framer) Due() time.Time { return f.due }

func (f *framer) Expire(now time.Time) { f.now = now }

func (f *framer) Preamble() (string, bool) { return "", f.cutter.BetweenLines() }

func (f *framer) Cut(text string, supply format.Supply) (n int, decoder format.Decoder) {
	n, decoder = f.cut(text, supply)
	f.now = time.Time{}
	f.taken += int64(n)
	f.arrivals = slices.DeleteFunc(f.arrivals, func(a arrival) bool { return a.end <= f.taken })
	return n, decoder
}

func (f *framer) cut(text string, supply format.Supply) (int, format.Decoder) {
	f.noteArrival(len(text))
	if supply != format.Ended && f.canWait(len(text)) {
		return 0, nil
	}
	f.due = time.Time{}
	size, rejection, areLines := f.cutter.WholeLines(text, supply)
	if !areLines {
		return size, rejection
	}
	p := newPiece(f.format)
	p.read(f.workspace, text[:size])
	if supply != format.Ended {
		size = p.keepBefore(f.firstHeld(p, len(text)), text[:size])
	}
	f.rest = len(text) - size
	if len(p.lines) == 0 {
		p.release()
		return size, nil
	}
	return size, p
}

// Continuation implements format.Spanning. A line without its end is never continued, since the writer has more likely
// broken off than gone on in the middle of a line.
func (f *framer) Continuation(held, sequel string) int {
	if !strings.HasSuffix(held, "\n") {
		return 0
	}
	text := held + sequel[:strings.LastIndexByte(sequel, '\n')+1]
	p := newPiece(f.format)
	defer p.release()
	p.read(f.workspace, text)
	// end grows until no line before it is linked to a line after it.
	end := len(held)
	for _, l := range p.lines {
		if l.start < end && l.next != 0 {
			nextEnd := p.lines[l.next].end
			end = max(end, nextEnd+strings.IndexByte(text[nextEnd:], '\n')+1)
		}
	}
	return end - len(held)
}

// canWait reports whether it is too early to parse the held text again. A long text must first have grown by a quarter,
// so that the total time stays linear.
func (f *framer) canWait(size int) bool {
	if f.due.IsZero() || !f.now.Before(f.due) {
		return false
	}
	return size == f.rest || f.rest > shortRest && size < f.rest+f.rest/4
}

// noteArrival records that the uncut text has grown to a size. Arrivals within an eighth of the timeout are merged.
func (f *framer) noteArrival(size int) {
	end, now := f.taken+int64(size), time.Now()
	if len(f.arrivals) > 0 {
		latest := &f.arrivals[len(f.arrivals)-1]
		if end <= latest.end {
			return
		}
		if now.Sub(latest.first) < f.format.Timeout/8 {
			latest.end = end
			latest.last = now
			return
		}
	}
	f.arrivals = append(f.arrivals, arrival{end: end, first: now, last: now})
}

// arrivalOf gives the time by which the text before an index had come.
func (f *framer) arrivalOf(index int) time.Time {
	i := slices.IndexFunc(f.arrivals, func(a arrival) bool { return a.end >= f.taken+int64(index) })
	return f.arrivals[i].last
}

// firstHeld gives the first of a piece's lines that must wait, and sets due. size is that of all the text.
func (f *framer) firstHeld(p *piece, size int) int {
	held := len(p.lines)
	for i := range p.streams {
		s := &p.streams[i]
		first, last := s.open.first, s.open.last
		patience := f.format.Timeout
		if s.cut.exists {
			last = s.cut.last
			patience = max(patience, cutPatience)
		}
		if !s.open.exists {
			first = s.cut.first
		}
		if !s.open.exists && !s.cut.exists {
			continue
		}
		isLeftBehind := !s.cut.exists && i != p.latest && size-p.lines[last].end > farBehind
		if isLeftBehind {
			continue
		}
		due := f.arrivalOf(p.lines[last].end).Add(patience)
		if f.now.Before(due) {
			held = min(held, first)
			f.due = earlier(f.due, due)
		}
	}
	held = p.startOfOverlap(held)
	if held < len(p.lines) && size-p.lines[held].start > max(f.workspace.Limits.EventSize, 2*farBehind) {
		// The records of several streams overlap without end, or a line that is too long has begun.
		f.due = time.Time{}
		return len(p.lines)
	}
	return held
}

// earlier gives the earlier of two times, or b if a is zero.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || b.Before(a) {
		return b
	}
	return a
}
