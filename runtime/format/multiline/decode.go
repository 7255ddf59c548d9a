package multiline

import (
	"iter"
	"strings"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/lex"
)

// Decode implements format.Decoder. Records come in the order of their first lines.
func (p *piece) Decode(text string, first int64, out format.Output) {
	defer p.release()
	for i := range p.lines {
		l := &p.lines[i]
		if !l.isContinuation && !format.IsBlank(text[l.start:l.end]) {
			p.decodeRecord(text, i, first+int64(l.number), out)
		}
	}
}

func (p *piece) decodeRecord(text string, index int, number int64, out format.Output) {
	w, l := out.Workspace(), &p.lines[index]
	start := text[l.start:l.end]
	raw, isCopy := start, false
	var message string
	if l.next != 0 {
		p.dropBlankEnd(index)
		raw, isCopy = p.rawOf(text, index)
		message = p.joined(w, text, index)
	}
	fault := p.split(w, start)
	if l.next == 0 {
		message = p.part.Message
	}
	if fault == "" {
		fault = p.format.Of.AdoptJoined(w, out.Event(), &p.part, message)
	}
	taker, takesCopies := out.(format.CopyTaker)
	switch {
	case fault != "":
		out.Reject(raw, number, fault)
	case isCopy && takesCopies:
		taker.AcceptCopy(raw, start, number)
	default:
		out.Accept(raw, number)
	}
}

// dropBlankEnd takes the blank lines off the end of the record that starts at a line.
func (p *piece) dropBlankEnd(first int) {
	last := first
	for i, l := range p.record(first) {
		if !l.isBlank {
			last = i
		}
	}
	p.lines[last].next = 0
}

// record yields the lines of the record that starts at an index.
func (p *piece) record(first int) iter.Seq2[int, line] {
	return func(yield func(int, line) bool) {
		for i := first; ; i = int(p.lines[i].next) {
			wantsMore := yield(i, p.lines[i])
			if !wantsMore || p.lines[i].next == 0 {
				return
			}
		}
	}
}

// rawOf gives the lines of a record. It copies them if anything but a line feed stands between two.
func (p *piece) rawOf(text string, first int) (raw string, isCopy bool) {
	start := p.lines[first].start
	end := start - len("\n")
	for _, l := range p.record(first) {
		isCopy = isCopy || l.start != end+len("\n")
		end = l.end
	}
	if !isCopy {
		return text[start:end], false
	}
	var contents []string
	for _, l := range p.record(first) {
		contents = append(contents, text[l.start:l.end])
	}
	return strings.Join(contents, "\n"), true
}

// joined gives the joined messages of the record that starts at an index. The text is in the Workspace.
func (p *piece) joined(w *event.Workspace, text string, first int) string {
	message := w.Buffer()
	mark := w.Mark()
	for _, l := range p.record(first) {
		p.split(w, text[l.start:l.end]) // a line at fault is never linked
		*message = append(*message, p.part.Message...)
		if l.next != 0 && !p.part.IsCut {
			*message = append(*message, '\n')
		}
		w.Release(mark)
	}
	return lex.View(*message)
}
