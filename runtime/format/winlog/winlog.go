// Package winlog is the format of Windows events in XML, as wevtutil and Event Viewer export them.
package winlog

import (
	"strings"
	"sync"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/internal/xmltree"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Format is the winlog format.
type Format struct{}

var trees = sync.Pool{New: func() any { return new(xmltree.Tree) }}

// NewFramer implements format.Format.
func (Format) NewFramer(w *event.Workspace) format.Framer { return &framer{limits: w.Limits} }

// Decode implements format.Decoder.
func (Format) Decode(text string, line int64, out format.Output) {
	tree := trees.Get().(*xmltree.Tree)
	defer trees.Put(tree)
	defer tree.Forget()
	for {
		filler, _ := fillerLength(text, true)
		line += int64(strings.Count(text[:filler], "\n"))
		text = text[filler:]
		if text == "" {
			return
		}
		search := newSearch()
		length, _ := search.end(text, true)
		record := strings.TrimRight(text[:length], " \t\r\n")
		reason := adopt(tree, record, out)
		if reason == "" {
			out.Accept(record, line)
		} else {
			out.Reject(record, line, reason)
		}
		line += int64(strings.Count(text[:length], "\n"))
		text = text[length:]
	}
}

// adopt fills the Output's event, or gives the reason why the record is none.
func adopt(tree *xmltree.Tree, record string, out format.Output) (reason string) {
	w := out.Workspace()
	if len(record) > w.Limits.EventSize {
		return format.TooLarge(w.Limits)
	}
	valid := w.Format(w.Repaired(value.String(record)))
	err := tree.ReadWindowsEvent(valid, w.Buffer(), w.Limits.Depth)
	if err != nil {
		return "invalid Windows event: " + err.Error()
	}
	json := w.Buffer()
	*json, err = tree.AppendJSON(*json)
	if err != nil {
		return "invalid Windows event: " + err.Error()
	}
	// Escapes can make the event larger than its record.
	if len(*json) > w.Limits.EventSize*3/2 {
		return format.TooLarge(w.Limits)
	}
	w.Adopt(out.Event(), lex.View(*json))
	return ""
}
