package csv

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/format/internal/table"
	"github.com/pipec-dev/pipec/runtime/scan"
)

// usualSeparators are those that a file may use without naming one in a line such as sep=|.
const usualSeparators = ",;\t"

// maxTitleLines is how many lines that are not blank may stand above the header.
const maxTitleLines = 8

// findHeader gives the place of the header among whole lines, and its separator. Lines above it that fill
// only one cell are a title. It reports false if it needs more lines to tell.
func findHeader(text string, isAll bool) (start int, separator byte, ok bool) {
	separators := usualSeparators
	var starts []int
	for at := 0; at < len(text) && len(starts) < maxTitleLines+2; at += len(firstLine(text[at:])) {
		line := format.TrimStart(firstLine(text[at:]))
		if declared, isHint := strings.CutPrefix(strings.Trim(line, "\"\r\n"), "sep="); isHint && len(declared) == 1 && starts == nil {
			separators = declared // Excel's hint
		} else if strings.Trim(line, ",;\t \"\r\n") != "" {
			starts = append(starts, at+len(firstLine(text[at:]))-len(line))
		}
	}
	for i, start := range starts {
		width := 0
		for _, each := range []byte(separators) {
			names, length, _ := Split(nil, text[start:], each)
			next, _, _ := Split(nil, strings.TrimLeft(text[start+length:], "\r\n"), each)
			fits := len(next) == len(names) || i == 0 && (len(next) > 1 || len(starts) == 1)
			if filled(names) > max(width, 1) && fits {
				width, separator = filled(names), each
			}
		}
		if width > 0 {
			return start, separator, true
		}
	}
	if starts == nil || !isAll && len(starts) < maxTitleLines+2 {
		return 0, 0, false
	}
	// There is one column, or the rows do not fit the header and will say so.
	for _, each := range []byte(separators) {
		if names, _, _ := Split(nil, text[starts[0]:], each); len(names) > 1 {
			return starts[0], each, true
		}
	}
	return starts[0], '\n', true
}

// isPadded reports whether the header has a space after every separator.
func isPadded(names []string) bool {
	return !slices.ContainsFunc(names[1:], func(name string) bool { return !strings.HasPrefix(name, " ") })
}

// noCell is a cell that gives no field. It is no text that a file holds.
const noCell = "\xff\x00\xff"

// layoutOf gives each column a name of its own, so that no value is lost.
func layoutOf(fields *scan.Table, names []string, dialect table.Dialect) *table.Layout {
	columns, taken := make([]table.Column, len(names)), map[string]bool{}
	for i, name := range names {
		name = strings.TrimSpace(name)
		if name == "" {
			name = fmt.Sprint("column_", i+1)
		}
		for taken[name] {
			name = fmt.Sprint(name, "_", i+1)
		}
		taken[name] = true
		columns[i] = table.Column{Path: []string{name}, Kind: table.Text, Convert: table.AppendText}
	}
	return table.NewLayout(fields, dialect, columns, "", "")
}
