// Package zeek is the format of Zeek's tab-separated logs.
package zeek

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/format/internal/table"
	"github.com/pipec-dev/pipec/runtime/scan"
)

// Format is the zeek_tsv format.
type Format struct {
	// Lenient makes it zeek_tsv_lenient, which keeps as text what does not fit the header.
	Lenient bool
}

// NewFramer implements format.Format.
func (f Format) NewFramer(w *event.Workspace) format.Framer {
	return table.NewFramer(w, &header{fields: w.Table, isLenient: f.Lenient, separator: "\t", values: map[string]string{}})
}

// Decode implements format.Decoder.
func (f Format) Decode(text string, line int64, out format.Output) {
	format.DecodeWhole(f, text, line, out)
}

// directives are the header lines that matter, besides #separator.
var directives = []string{"#set_separator", "#empty_field", "#unset_field", "#path", "#fields", "#types"}

type header struct {
	fields    *scan.Table
	isLenient bool
	// separatorLine is the #separator line, as it was written.
	separatorLine, separator string
	// values has what follows each of the directives.
	values map[string]string
	// rows and lines are made when they are first needed.
	rows  format.Decoder
	lines string
}

func (*header) Find(lines string) int {
	for from := 0; ; {
		i := strings.IndexByte(lines[from:], '#')
		if i < 0 {
			return len(lines)
		}
		// A # at the start of a line always starts a header line, since Zeek escapes one at the start of a row.
		before := strings.TrimSuffix(lines[:from+i], format.ByteOrderMark)
		before = strings.TrimRight(before, "\x00")
		if before == "" || before[len(before)-1] == '\n' {
			return len(before)
		}
		from += i + 1
	}
}

func (h *header) Read(line string) {
	written, isFirst := strings.CutPrefix(line, "#separator")
	if isFirst {
		*h = header{fields: h.fields, isLenient: h.isLenient, separatorLine: line + "\n", values: map[string]string{}}
		h.separator = cmp.Or(unescape(strings.TrimPrefix(written, " ")), "\t")
		return
	}
	name, rest, _ := strings.Cut(line, h.separator)
	if slices.Contains(directives, name) {
		h.values[name] = rest
		h.rows = nil
		h.lines = ""
	}
}

func (h *header) Lines() string {
	if h.lines == "" {
		h.lines = h.separatorLine
		for _, directive := range directives {
			if rest, found := h.values[directive]; found {
				h.lines += directive + h.separator + rest + "\n"
			}
		}
	}
	return h.lines
}

func (h *header) Rows() format.Decoder {
	if h.rows == nil {
		h.rows = h.compile()
	}
	return h.rows
}

func (h *header) compile() format.Decoder {
	names := strings.Split(h.values["#fields"], h.separator)
	types := strings.Split(h.values["#types"], h.separator)
	switch {
	case h.values["#fields"] == "" || h.values["#types"] == "":
		return format.LineRejection("no #fields and #types lines come before this row; for Zeek's JSON logs, the format is json")
	case len(names) != len(types):
		return format.LineRejection("the #fields and #types lines before this row differ in length")
	}
	cells := cellSyntax{
		Dialect:      table.Dialect{Separator: h.separator, Unset: cmp.Or(h.values["#unset_field"], "-"), Empty: cmp.Or(h.values["#empty_field"], "(empty)")},
		setSeparator: cmp.Or(unescape(h.values["#set_separator"]), ","),
	}
	cells.Lenient = h.isLenient
	columns := make([]table.Column, len(names))
	for i, name := range names {
		columns[i] = cells.column(types[i])
		columns[i].Path = strings.Split(name, ".")
	}
	tagKey := "_path"
	if h.values["#path"] == "" {
		tagKey = ""
	}
	return table.NewLayout(h.fields, cells.Dialect, columns, tagKey, unescape(h.values["#path"]))
}
