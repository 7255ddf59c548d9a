// Package csv is the format of rows under a header line, as spreadsheets save them.
package csv

import (
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/format/internal/table"
)

// Format is the csv format.
type Format struct{}

// NewFramer implements format.Format.
func (Format) NewFramer(w *event.Workspace) format.Framer {
	return &framer{w: w, lines: format.LineCutter{Limits: w.Limits}}
}

// Decode implements format.Decoder.
func (f Format) Decode(text string, line int64, out format.Output) {
	format.DecodeWhole(f, text, line, out)
}

const unclosed = "a quote is not closed"

type framer struct {
	w     *event.Workspace
	lines format.LineCutter
	// rows is nil until the header has come.
	rows     *rows
	preamble string
	cells    []string
}

func (f *framer) Cut(text string, supply format.Supply) (int, format.Decoder) {
	const whole = format.Rejection("")
	n, decoder := f.lines.Cut(text, supply, whole)
	isAll := supply == format.Ended || len(text) > f.w.Limits.EventSize
	switch {
	case decoder != whole:
		return n, decoder
	case f.rows == nil && !strings.Contains(text[:n], "\n") && strings.Contains(text[:n], "\r"):
		return n, macintosh{}
	case f.rows == nil:
		return f.readHeader(text[:n], isAll)
	case strings.IndexByte(text[:n], '"') < 0:
		return n, f.rows
	}
	end := 0
	for end < n {
		cells, length, isClosed := Split(f.cells[:0], text[end:n], f.rows.separator)
		if f.cells = cells; !isClosed {
			break
		}
		end += length
	}
	if end > 0 {
		return end, f.rows
	} else if isAll {
		return len(firstLine(text)), format.Rejection(unclosed)
	}
	return 0, nil
}

func (f *framer) readHeader(text string, isAll bool) (int, format.Decoder) {
	start, separator, ok := findHeader(text, isAll)
	if !ok && isAll {
		return len(text), nil
	}
	names, length, isClosed := Split(nil, strings.Clone(text[start:min(len(text), start+64<<10)]), separator)
	switch {
	case !ok || !isClosed && !isAll:
		return 0, nil
	case !isClosed:
		return start + len(firstLine(text[start:])), format.Rejection(unclosed)
	case slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, "\r") }):
		return start + length, format.Rejection("some lines end in a bare CR: convert them to LF or CRLF")
	}
	f.rows = &rows{layout: layoutOf(f.w.Table, names), names: names, separator: separator, isPadded: isPadded(names)}
	// The header's copies decide as the rows did, and are then passed over.
	f.preamble = strings.Repeat(strings.TrimSuffix(text[start:start+length], "\n")+"\n", maxTitleLines+2)
	if separator != '\n' {
		f.preamble = "sep=" + string(separator) + "\n" + f.preamble[:len(f.preamble)/(maxTitleLines+2)]
	}
	return start + length, nil
}

func (f *framer) Preamble() (string, bool) { return f.preamble, f.lines.BetweenLines() }

// macintosh decodes a whole file whose lines end in a bare CR, as Excel's "CSV (Macintosh)" has them.
type macintosh struct{}

func (macintosh) Decode(text string, line int64, out format.Output) {
	Format{}.Decode(strings.ReplaceAll(text, "\r", "\n"), line, out)
}

type rows struct {
	layout    *table.Layout
	names     []string
	separator byte
	isPadded  bool
}

// tidy takes out what belongs to the layout: the space after a separator, and the cell after a last one.
func (r *rows) tidy(cells []string) []string {
	for i := 1; r.isPadded && i < len(cells); i++ {
		cells[i] = strings.TrimPrefix(cells[i], " ")
	}
	for i := len(cells) - 1; i > 0 && len(cells) == len(r.names) && cells[i] == "" && format.IsBlank(r.names[i]); i-- {
		cells[i] = noCell
	}
	return cells
}

// Decode passes over empty rows, and over the header of a file that was appended.
func (r *rows) Decode(text string, line int64, out format.Output) {
	w := out.Workspace()
	var cells []string
	var length int
	for ; text != ""; text = text[length:] {
		text = strings.TrimPrefix(text, format.ByteOrderMark)
		cells, length, _ = Split(cells[:0], text, r.separator)
		row := strings.TrimRight(text[:length], "\r\n")
		switch {
		case len(row) > w.Limits.EventSize:
			out.Reject(row, line, format.TooLarge(w.Limits))
		case !slices.ContainsFunc(cells, func(cell string) bool { return !format.IsBlank(cell) }) || len(cells) > 1 && slices.Equal(cells, r.names):
		default:
			if reason := r.layout.Write(w, out.Event(), r.tidy(cells)); reason != "" {
				out.Reject(row, line, reason)
			} else {
				out.Accept(row, line)
			}
		}
		line += int64(strings.Count(text[:length], "\n"))
	}
}
