package csv

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/format/internal/table"
	"github.com/pipec-dev/pipec/runtime/scan"
)

const (
	// usualSeparators are those that a file may use without naming one in a line such as sep=|.
	usualSeparators = ",;\t"
	// oneColumn is the separator of a file whose lines are one cell each.
	oneColumn = '\n'
	// maxTitleLines is how many lines that are not blank may stand above the header.
	maxTitleLines = 8
	// linesToDecide is how many lines always tell where the header is: the title, the header and a row.
	linesToDecide = maxTitleLines + 2
	// longestHeader is how many bytes are read as the header.
	longestHeader = 64 << 10
)

// firstLines gives the starts of up to linesToDecide lines that have any text in a cell, and the separators to try.
// A first line such as sep=|, which Excel writes, names the only one.
func firstLines(text string) (starts []int, separators string) {
	separators = usualSeparators
	end := 0
	for line := range strings.Lines(text) {
		end += len(line)
		line = format.TrimStart(line)
		declared, isHint := strings.CutPrefix(strings.Trim(line, "\"\r\n"), "sep=")
		if isHint && len(declared) == 1 && starts == nil {
			separators = declared
		} else if strings.Trim(line, usualSeparators+" \"\r\n") != "" {
			starts = append(starts, end-len(line))
		}
		if len(starts) == linesToDecide {
			break
		}
	}
	return starts, separators
}

// findHeader gives the place of the header among whole lines, and its separator. Lines above it that fill
// only one cell are a title. It reports false if it needs more lines to tell.
func findHeader(text string, isAll bool) (start int, separator byte, ok bool) {
	starts, separators := firstLines(text)
	for i, start := range starts {
		width := 0
		for _, each := range []byte(separators) {
			names, length, _ := Split(nil, text[start:], each)
			next, _, _ := Split(nil, strings.TrimLeft(text[start+length:], "\r\n"), each)
			fits := len(next) == len(names) || i == 0 && (len(next) > 1 || len(starts) == 1)
			if filled(names) > max(width, 1) && fits {
				width = filled(names)
				separator = each
			}
		}
		if width > 0 {
			return start, separator, true
		}
	}
	if starts == nil || !isAll && len(starts) < linesToDecide {
		return 0, 0, false
	}
	// There is one column, or else the rows do not fit the header, and will be dead letters.
	for _, each := range []byte(separators) {
		names, _, _ := Split(nil, text[starts[0]:], each)
		if len(names) > 1 {
			return starts[0], each, true
		}
	}
	return starts[0], oneColumn, true
}

// isPadded reports whether the header has a space after every separator.
func isPadded(names []string) bool {
	return !slices.ContainsFunc(names[1:], func(name string) bool { return !strings.HasPrefix(name, " ") })
}

// noCell is the table.Dialect's Unset for CSV, which has no such cell of its own. No valid text is equal to it.
const noCell = "\xff\x00\xff"

// layoutOf gives each column a name of its own, so that no value is lost.
func layoutOf(fields *scan.Table, names []string, dialect table.Dialect) *table.Layout {
	columns := make([]table.Column, len(names))
	taken := map[string]bool{}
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
