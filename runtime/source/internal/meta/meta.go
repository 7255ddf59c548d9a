// Package meta writes the driver's fields of messages, as far as the spec reads them.
package meta

import (
	"maps"
	"slices"
	"time"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Writer writes one $meta record after another. It never reuses the memory of a finished record, so those may be kept.
type Writer struct {
	intake driver.Intake
	json   []byte
}

// Records share blocks of memory. A new block is taken when a record of the usual size would not fit.
const (
	blockSize   = 2048
	usualRecord = 256
)

// NewWriter returns a Writer.
func NewWriter(in driver.Intake) *Writer { return &Writer{intake: in} }

func (w *Writer) begin() {
	if len(w.json) == 0 {
		if cap(w.json) < usualRecord {
			w.json = make([]byte, 0, blockSize)
		}
		w.json = append(w.json, '{')
	}
}

// key starts a field if the spec reads it, and reports whether it has.
func (w *Writer) key(name string) bool {
	if !w.intake.Reads(name) {
		return false
	}
	w.begin()
	w.json = append(lex.AppendQuoted(lex.Separate(w.json), name), ':')
	return true
}

// Put adds a field, unless it is null.
func (w *Writer) Put(name string, v value.Value) {
	if v.IsNull() {
		return
	}
	isRead := w.key(name)
	if isRead {
		w.json = v.AppendJSON(w.json)
	}
}

// Text adds a string, unless it is empty.
func (w *Writer) Text(name, text string) {
	if text != "" {
		w.Put(name, value.String(text))
	}
}

// Time adds a time.
func (w *Writer) Time(name string, t time.Time) {
	isRead := w.key(name)
	if isRead {
		w.json = append(w.json, '"')
		w.json = t.UTC().AppendFormat(w.json, time.RFC3339Nano)
		w.json = append(w.json, '"')
	}
}

// Map adds a map of strings, in the order of its keys.
func (w *Writer) Map(name string, entries map[string]string) {
	isRead := w.Open(name)
	if !isRead {
		return
	}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		w.Entry(key, entries[key])
	}
	w.Close()
}

// Open starts a map, and reports whether the spec reads it. If so, Close must follow its entries.
func (w *Writer) Open(name string) bool {
	isRead := w.key(name)
	if isRead {
		w.json = append(w.json, '{')
	}
	return isRead
}

// Entry adds to the open map. Each key may come once.
func (w *Writer) Entry(key, text string) {
	w.json = lex.AppendQuoted(lex.Separate(w.json), key)
	w.json = append(w.json, ':')
	w.json = lex.AppendQuoted(w.json, text)
}

// Close ends the open map.
func (w *Writer) Close() { w.json = append(w.json, '}') }

// Done gives the record, and starts the next.
func (w *Writer) Done() value.Value {
	if len(w.json) == 0 {
		return value.JSON("{}")
	}
	record := append(w.json, '}')
	w.json = record[len(record):]
	return value.JSON(lex.View(record))
}
