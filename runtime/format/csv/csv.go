// Package csv is the format of rows under a header line, as spreadsheets save them, and of W3C extended logs.
package csv

import (
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/runtime/charset"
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

const (
	unclosed = "a quote is not closed"
	bareCR   = "some lines end in a bare CR: convert them to LF or CRLF"
	headless = "the header is unknown: the file was truncated, and its writer went on without one"
	noFields = "no #Fields line before this row names its columns"
)

type framer struct {
	w     *event.Workspace
	lines format.LineCutter
	// rows is nil until the header has come.
	rows     *rows
	preamble string
	cells    []string
	// isOnlyW3C says that nothing but #Fields is a header, and that - stands for no value.
	isOnlyW3C bool
	wait      titleWait
}

func (f *framer) Cut(text string, supply format.Supply) (int, format.Decoder) {
	n, rejection, areLines := f.lines.WholeLines(text, supply)
	// isAll says that the framer must decide with the text that it has.
	isAll := supply == format.Ended || len(text) > f.w.Limits.EventSize
	switch {
	case !areLines:
		return n, rejection
	case f.rows == nil && charset.HasNUL(format.TrimStart(firstLine(text[:n]))):
		return len(firstLine(text[:n])), format.Rejection(format.HasNUL)
	case f.rows == nil && !f.isOnlyW3C && !strings.Contains(text[:n], "\n") && strings.Contains(text[:n], "\r"):
		return n, macintosh{}
	case f.rows == nil && n > 0 && format.IsBlank(format.TrimStart(firstLine(text[:n]))):
		return len(firstLine(text[:n])), nil
	}
	if isDirective(text[:n]) {
		f.wait = titleWait{}
		taken, decoder, isRead := f.readDirective(text[:n], isAll)
		if isRead {
			return taken, decoder
		}
	}
	if f.preamble == format.StartIsLost {
		return len(firstLine(text[:n])), format.LineRejection(headless)
	}
	if f.rows == nil && f.isOnlyW3C {
		return len(firstLine(text[:n])), format.LineRejection(noFields)
	}
	if f.rows == nil {
		return f.readHeader(text[:n], isAll)
	}
	end := f.rowsEnd(text[:n])
	if end > 0 {
		return end, f.rows
	} else if isAll {
		return len(firstLine(text)), format.Rejection(unclosed)
	}
	return 0, nil
}

// rowsEnd gives the length of the whole rows that start some lines, up to any later line that may be a directive.
func (f *framer) rowsEnd(lines string) (end int) {
	mayQuote := f.rows.separator != blanks && strings.IndexByte(lines, '"') >= 0
	if !mayQuote && strings.IndexByte(lines, '#') < 0 {
		return len(lines)
	}
	for end < len(lines) && (end == 0 || !isDirective(lines[end:])) {
		if !mayQuote {
			end += len(firstLine(lines[end:]))
			continue
		}
		row := format.TrimStart(lines[end:])
		cells, length, isClosed := Split(f.cells[:0], row, f.rows.separator)
		f.cells = cells
		if !isClosed {
			break
		}
		end = len(lines) - len(row) + length
	}
	return end
}

func (f *framer) readHeader(text string, isAll bool) (int, format.Decoder) {
	above := aboveDirectives(text)
	if above < len(text) {
		text = text[:above]
		isAll = true
	}
	start, separator, ok := findHeader(text, isAll)
	if !ok && !isAll {
		f.wait.restart(text)
		if !f.wait.isOver {
			return 0, nil
		}
		start, separator, ok = findHeader(text, true)
	}
	f.wait = titleWait{}
	if !ok {
		return len(text), nil
	}
	names, length, isClosed := Split(nil, strings.Clone(text[start:min(len(text), start+longestHeader)]), separator)
	switch {
	case !isClosed && !isAll:
		return 0, nil
	case !isClosed:
		return start + len(firstLine(text[start:])), format.Rejection(unclosed)
	case slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, "\r") }):
		return start + length, format.Rejection(bareCR)
	}
	f.rows = &rows{layout: layoutOf(f.w.Table, names, table.Dialect{Unset: noCell}), names: names, separator: separator, isPadded: isPadded(names)}
	f.preamble = preambleOf(text[start:start+length], separator)
	return start + length, nil
}

// preambleOf gives a text in which a new framer finds the same header at once. That of one column is repeated, since it
// would otherwise be taken for a title.
func preambleOf(header string, separator byte) string {
	header = strings.TrimSuffix(header, "\n") + "\n"
	if separator == oneColumn {
		return strings.Repeat(header, linesToDecide)
	}
	return "sep=" + string(separator) + "\n" + header
}

// LoseHeader implements format.Headed. Rows are then dead letters until a #Fields directive comes.
func (f *framer) LoseHeader() { f.preamble = format.StartIsLost }

func (f *framer) Preamble() (string, bool) { return f.preamble, f.lines.BetweenLines() }

// macintosh decodes a whole file whose lines end in a bare CR, as Excel's "CSV (Macintosh)" has them.
type macintosh struct{}

func (macintosh) Decode(text string, line int64, out format.Output) {
	Format{}.Decode(strings.ReplaceAll(text, "\r", "\n"), line, out)
}

// rows decodes the rows under one header.
type rows struct {
	layout    *table.Layout
	names     []string
	separator byte
	isPadded  bool
	// isW3C says that the names come from #Fields, so that any line in a directive's form is one.
	isW3C bool
	// tabbed and spaced, if not nil, are quicker layouts for rows that have no quotes.
	tabbed, spaced *table.Layout
}

// split appends the cells of the row that starts a text, and gives its length with its line end.
func (r *rows) split(cells []string, text string) (_ []string, length int) {
	if r.separator == blanks {
		line := firstLine(text)
		return splitAtBlanks(cells, line, len(r.names)), len(line)
	}
	cells, length, _ = Split(cells, text, r.separator)
	return cells, length
}

// tidy removes what is only formatting: the space after each separator of a padded file, and the empty cells under
// nameless last columns, which a separator at the end of each line makes.
func (r *rows) tidy(cells []string) []string {
	for i := 1; r.isPadded && i < len(cells); i++ {
		cells[i] = strings.TrimPrefix(cells[i], " ")
	}
	for i := len(cells) - 1; i > 0 && len(cells) == len(r.names) && cells[i] == "" && format.IsBlank(r.names[i]); i-- {
		cells[i] = r.layout.Unset
	}
	return cells
}

// isData reports false for an empty row, and for the repeated header of a file that was appended.
func (r *rows) isData(cells []string) bool {
	isEmpty := !slices.ContainsFunc(cells, func(cell string) bool { return !format.IsBlank(cell) })
	isHeader := len(cells) > 1 && slices.Equal(cells, r.names)
	return !isEmpty && !isHeader
}

// Decode implements format.Decoder.
func (r *rows) Decode(text string, line int64, out format.Output) {
	w := out.Workspace()
	var cells []string
	var length int
	for ; text != ""; text = text[length:] {
		text = format.TrimStart(text)
		length = r.acceptPlain(text, line, out)
		if length > 0 {
			line++
			continue
		}
		cells, length = r.split(cells[:0], text)
		row := strings.TrimRight(text[:length], "\r\n")
		if len(row) > w.Limits.EventSize {
			out.Reject(row, line, format.TooLarge(w.Limits))
		} else if r.isData(cells) {
			reason := r.layout.Write(w, out.Event(), r.tidy(cells))
			if reason != "" {
				out.Reject(row, line, reason)
			} else {
				out.Accept(row, line)
			}
		}
		line += int64(strings.Count(text[:length], "\n"))
	}
}
