package csv

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/format/internal/table"
)

// In a W3C extended log, lines such as "#Version: 1.0" are directives, and "#Fields:" names the columns.

const (
	fieldsDirective = "#Fields:"
	// maxDirectives is how many lines may be searched for #Fields.
	maxDirectives = 32
	// blanks is the separator of rows that have tabs or spaces between their cells, and one line each.
	blanks = 0
)

// NewW3CFramer gives the Framer of the w3c format.
func NewW3CFramer(w *event.Workspace) format.Framer {
	return &framer{w: w, lines: format.LineCutter{Limits: w.Limits}, isOnlyW3C: true}
}

var directiveName = regexp.MustCompile(`^#[A-Za-z][A-Za-z -]{0,30}:`)

// isDirective reports whether the line that starts a text has a directive's form.
func isDirective(text string) bool {
	text = format.TrimStart(text)
	return strings.HasPrefix(text, "#") && directiveName.MatchString(text)
}

// fieldsOf gives what follows #Fields in a line.
func fieldsOf(line string) (list string, isFields bool) {
	line = format.TrimStart(line)
	if len(line) < len(fieldsDirective) || !strings.EqualFold(line[:len(fieldsDirective)], fieldsDirective) {
		return "", false
	}
	return strings.TrimSpace(line[len(fieldsDirective):]), true
}

// leadsToFields reports whether the directives that start some whole lines have #Fields among them. If not, they
// are only cells that start with #. isKnown is false if more lines may tell otherwise.
func leadsToFields(lines string) (leads, isKnown bool) {
	count := 0
	for line := range strings.Lines(lines) {
		_, isFields := fieldsOf(line)
		count++
		switch {
		case isFields:
			return true, true
		case count == maxDirectives, !isDirective(line) && !format.IsBlank(line):
			return false, true
		}
	}
	return false, false
}

// aboveDirectives gives the length of the lines above a block of directives with #Fields, if that block starts within
// maxDirectives lines. The search for a CSV header must stop there. Without such a block it gives len(lines).
func aboveDirectives(lines string) int {
	for at, count := 0, 0; at < len(lines) && count < maxDirectives; count++ {
		leads, _ := leadsToFields(lines[at:])
		if leads && at > 0 {
			return at
		}
		at += len(firstLine(lines[at:]))
	}
	return len(lines)
}

// readDirective takes the directive that starts some whole lines. isRead is false if the line is a header or a row
// after all. If it is too early to tell, n is 0.
func (f *framer) readDirective(lines string, isAll bool) (n int, decoder format.Decoder, isRead bool) {
	if !f.isOnlyW3C && (f.rows == nil || !f.rows.isW3C) {
		leads, isKnown := leadsToFields(lines)
		if !leads {
			return 0, nil, !isKnown && !isAll
		}
		// The directives are taken as far as #Fields in one go, so that no restart comes between them.
		for !startsWithFields(lines[n:]) {
			n += len(firstLine(lines[n:]))
		}
	}
	line := firstLine(lines[n:])
	list, isFields := fieldsOf(line)
	switch {
	case strings.Contains(strings.TrimRight(line, "\r\n"), "\r"):
		decoder = format.Rejection(bareCR)
	case isFields:
		f.readFields(strings.Clone(list))
	}
	return n + len(line), decoder, true
}

func startsWithFields(text string) bool {
	_, isFields := fieldsOf(firstLine(text))
	return isFields
}

// readFields takes a list of names. Exchange separates them by commas, as it does its rows. Others use spaces
// or tabs, and not always the same in the rows.
func (f *framer) readFields(list string) {
	names, separator := strings.Fields(list), byte(blanks)
	switch {
	case strings.Contains(list, "\t"):
		names = strings.Split(list, "\t")
	case strings.Contains(list, ","):
		separator = ','
		names, _, _ = Split(nil, list, separator)
	}
	unset := noCell
	if f.isOnlyW3C {
		unset = "-"
	}
	f.rows = &rows{layout: layoutOf(f.w.Table, names, table.Dialect{Unset: unset}), names: names, separator: separator, isW3C: true}
	if f.isOnlyW3C && separator == blanks && len(names) > 1 {
		f.rows.tabbed = layoutOf(f.w.Table, names, table.Dialect{Separator: "\t", Unset: unset})
		f.rows.spaced = layoutOf(f.w.Table, names, table.Dialect{Separator: " ", Unset: unset})
	}
	f.preamble = fieldsDirective + " " + list + "\n"
}

// acceptPlain passes on the row that starts a text, if that needs no more than cutting at each separator. It gives
// the row's length with its line end, or 0 if it has left the row alone.
func (r *rows) acceptPlain(text string, number int64, out format.Output) (length int) {
	if r.tabbed == nil {
		return 0
	}
	w, line := out.Workspace(), firstLine(text)
	row := strings.TrimRight(line, "\r\n")
	mayRepeatHeader := strings.HasPrefix(row, r.names[0])
	if len(row) > w.Limits.EventSize || strings.Contains(row, `"`) || format.IsBlank(row) || mayRepeatHeader {
		return 0
	}
	layout := r.spaced
	if strings.Contains(row, "\t") {
		layout = r.tabbed
	}
	isWritten := layout.WriteRow(w, out.Event(), row)
	if !isWritten {
		return 0
	}
	out.Accept(row, number)
	return len(line)
}

// splitAtBlanks appends the cells of a line. A tab is the separator if there is one. Quotes count only where that
// gives the right number of cells, since many servers write a client's quotes as they came.
func splitAtBlanks(cells []string, line string, columns int) []string {
	line = strings.TrimRight(line, "\r\n")
	separator := byte('\t')
	if !strings.Contains(line, "\t") {
		separator = ' '
		line = strings.Trim(line, " ")
	}
	if strings.Contains(line, `"`) {
		quoted, _, isClosed := Split(cells, line, separator)
		if separator == ' ' && len(quoted) > columns && !strings.Contains(line, `""`) {
			quoted = slices.DeleteFunc(quoted, func(cell string) bool { return cell == "" }) // from runs of spaces
		}
		if isClosed && len(quoted) == columns {
			return quoted
		}
	}
	for cell := range strings.SplitSeq(line, string(separator)) {
		// A run of spaces is one separator.
		if cell != "" || separator == '\t' {
			cells = append(cells, cell)
		}
	}
	if len(cells) == columns+1 && cells[columns] == "" {
		return cells[:columns]
	}
	return cells
}
