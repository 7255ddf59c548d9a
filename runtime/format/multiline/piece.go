package multiline

import (
	"strings"
	"sync"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/lex"
)

// piece is whole lines, linked into records. It is pooled, so its Decode may be called only once.
type piece struct {
	format Format
	lines  []line

	// These are used while the lines are read. indexes has the index in streams of each stream's id, and latest that of
	// the last line's stream. largest is LargestRecord. isCramped says that the text is so long that JSON's escapes
	// could take a record past it, and so must be counted.
	streams   []stream
	indexes   map[uint64]int
	latest    int
	largest   int
	isCramped bool
	// part is the last line that split has read. As a local variable it would be allocated for each line.
	part format.Part
}

// line is a place in the piece's text, without the line end.
type line struct {
	start, end int
	// number counts from 0. next is the index of the record's next line, or 0 at its end.
	number, next int32
	// isContinuation says that the line belongs to an earlier one.
	isContinuation bool
	// isBlank says that it is a whole line, whose message is only white space.
	isBlank bool
}

// stream has the lines that a later one may still join.
type stream struct {
	id uint64
	// open is the stream's last record. cut has the pieces so far of a line that a container runtime has split. Only
	// the whole line shows whether it continues open.
	open, cut run
	state     State
}

// run is linked lines, by their indexes.
type run struct {
	exists      bool
	first, last int
	size        int
}

var pieces = sync.Pool{New: func() any { return &piece{indexes: map[uint64]int{}} }}

func newPiece(f Format) *piece {
	p := pieces.Get().(*piece)
	p.format = f
	return p
}

func (p *piece) release() {
	clear(p.indexes)
	*p = piece{lines: p.lines[:0], streams: p.streams[:0], indexes: p.indexes}
	pieces.Put(p)
}

// longestEscape is how many bytes JSON may need for one.
const longestEscape = len(`\u0000`)

func (p *piece) read(w *event.Workspace, text string) {
	p.largest = LargestRecord(w.Limits)
	p.isCramped = len(text)*longestEscape > p.largest
	p.indexes[0] = 0
	p.streams = append(p.streams, stream{})
	mark := w.Mark()
	for start, number := 0, int32(0); start < len(text); number++ {
		content, _, _ := strings.Cut(text[start:], "\n")
		next := start + len(content) + 1
		content = strings.TrimSuffix(content, "\r")
		end := start + len(content)
		content = format.TrimStart(content)
		p.lines = append(p.lines, line{start: end - len(content), end: end, number: number})
		p.add(w, text, content)
		w.Release(mark)
		start = next
	}
}

// split reads a line into p.part.
func (p *piece) split(w *event.Workspace, content string) (fault string) {
	if format.IsTooLarge(content, w.Limits) {
		return format.TooLarge(w.Limits)
	}
	p.part = format.Part{Line: content}
	return p.format.Of.Split(w, content, &p.part)
}

// add links the last line to the record that it continues, if any. A line that the format cannot read is never linked.
func (p *piece) add(w *event.Workspace, text, content string) {
	fault := p.split(w, content)
	if fault != "" {
		return
	}
	index := len(p.lines) - 1
	added := run{exists: true, first: index, last: index, size: len(content) + len(`\n`)}
	if p.isCramped {
		added.size = max(added.size, lex.QuotedSize(p.part.Message))
	}
	s := p.streamOf(&p.part)
	if s.cut.exists && s.cut.size+added.size > p.largest {
		*s = stream{id: s.id}
	}
	message, isBare := p.part.Message, p.part.IsBare
	isBlank := !s.cut.exists && !p.part.IsCut && format.IsBlank(message)
	p.lines[index].isBlank = isBlank
	if s.cut.exists || p.part.IsCut {
		p.extend(&s.cut, added)
		if p.part.IsCut {
			return
		}
		added = s.cut
		s.cut = run{}
		message = p.joined(w, text, added.first)
	}
	if p.format.Rule == nil {
		return
	}
	state, continues := p.format.Rule.Next(s.state, message)
	s.state = state
	if !continues || s.open.size+added.size > p.largest {
		s.open = run{}
	}
	if s.open.exists || !isBare && !isBlank {
		p.extend(&s.open, added)
	}
}

func (p *piece) streamOf(part *format.Part) *stream {
	if part.IsBare || part.Stream == p.streams[p.latest].id {
		return &p.streams[p.latest]
	}
	index, isKnown := p.indexes[part.Stream]
	if !isKnown {
		index = len(p.streams)
		p.indexes[part.Stream] = index
		p.streams = append(p.streams, stream{id: part.Stream})
	}
	p.latest = index
	return &p.streams[index]
}

// extend puts more lines at the end of a run, which need not exist yet.
func (p *piece) extend(r *run, more run) {
	if !r.exists {
		*r = more
		return
	}
	p.lines[r.last].next = int32(more.first)
	p.lines[more.first].isContinuation = true
	r.last = more.last
	r.size += more.size
}

// startOfOverlap moves the index of a line back, until no record has lines both before it and from it on.
func (p *piece) startOfOverlap(index int) int {
	for i := index - 1; i >= 0; i-- {
		if int(p.lines[i].next) >= index {
			index = i
		}
	}
	return index
}

// keepBefore drops the lines from an index on, and gives the size of the text before them.
func (p *piece) keepBefore(index int, text string) (size int) {
	if index == len(p.lines) {
		return len(text)
	}
	size = strings.LastIndexByte(text[:p.lines[index].start], '\n') + 1
	p.lines = p.lines[:index]
	return size
}
