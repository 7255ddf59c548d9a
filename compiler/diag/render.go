package diag

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/fatih/color"
	"github.com/mattn/go-runewidth"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadSource gives the text that positions refer to: a file as UTF-8, without a byte-order mark.
func ReadSource(path string) (string, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	text, _, err := transform.Bytes(textunicode.BOMOverride(transform.Nop), content)
	if !bytes.Contains(text, []byte("\n")) {
		// With a bare CR for a line end, the first comment would swallow the rest.
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	return string(text), err
}

// Sorted gives the list in the order of the files. A step that several pipelines share is reported once.
func (l List) Sorted() List {
	sorted := slices.Clone(l)
	compare := func(a, b Diagnostic) int {
		return cmp.Or(a.Pos.Compare(b.Pos), cmp.Compare(a.Code, b.Code), cmp.Compare(a.Message, b.Message))
	}
	slices.SortStableFunc(sorted, compare)
	var distinct List
	for start, end := 0, 1; start < len(sorted); end++ {
		if end == len(sorted) || compare(sorted[start], sorted[end]) != 0 {
			distinct = append(distinct, withOwners(sorted[start:end]))
			start = end
		}
	}
	return distinct
}

// WriteText writes diagnostics for people, each with its line of the spec.
func (l List) WriteText(w io.Writer, coloured bool) error {
	r := renderer{coloured: coloured, files: map[string][]string{}, secretLines: map[Pos]bool{}}
	for _, d := range l {
		if d.Code == LiteralSecret {
			r.secretLines[Pos{File: d.Pos.File, Line: d.Pos.Line}] = true
		}
	}
	for _, d := range l {
		r.diagnostic(d)
	}
	_, err := io.WriteString(w, r.out.String())
	return err
}

type renderer struct {
	out      strings.Builder
	coloured bool
	files    map[string][]string
	// secretLines has the lines with a literal secret. They are never shown, since the output ends up in CI logs.
	secretLines map[Pos]bool
}

func (r *renderer) paint(text string, attributes ...color.Attribute) string {
	painter := color.New(attributes...)
	painter.DisableColor()
	if r.coloured {
		painter.EnableColor()
	}
	return painter.Sprint(text)
}

func (r *renderer) diagnostic(d Diagnostic) {
	hue := color.FgRed
	if d.Severity == Warning {
		hue = color.FgYellow
	}
	fmt.Fprintf(&r.out, "%s: %s: %s\n", d.Pos, r.paint(fmt.Sprintf("%s[%s]", d.Severity, d.Code), hue, color.Bold), r.paint(printable(d.Message), color.Bold))
	r.excerpt(d.Pos, hue)
	for _, note := range d.Notes {
		fmt.Fprintf(&r.out, "  %s %s: %s\n", r.paint("note:", color.FgCyan, color.Bold), note.Pos, printable(note.Message))
		r.excerpt(note.Pos, color.FgCyan)
	}
	label := r.paint("help:", color.FgGreen, color.Bold)
	for line := range strings.Lines(d.Help) {
		fmt.Fprintf(&r.out, "  %s %s\n", label, printable(strings.TrimSuffix(line, "\n")))
		label = strings.Repeat(" ", len("help:"))
	}
	r.out.WriteByte('\n')
}

// context is how many columns of a long line are shown on either side of the caret.
const context = 100

func (r *renderer) excerpt(pos Pos, hue color.Attribute) {
	lines, read := r.files[pos.File]
	if !read {
		text, _ := ReadSource(pos.File) // a file that cannot be read has no excerpt
		lines = strings.Split(text, "\n")
		r.files[pos.File] = lines
	}
	if pos.Line < 1 || pos.Line > len(lines) || r.secretLines[Pos{File: pos.File, Line: pos.Line}] {
		return
	}
	line := strings.TrimRight(lines[pos.Line-1], "\r")
	start := max(0, min(pos.Column-1, len(line)))
	end := min(start+max(pos.Length, 0), len(line))
	before := printable(line[:start])
	marked := runewidth.Truncate(printable(line[start:end]), context, "…")
	after := printable(line[end:])
	excess := runewidth.StringWidth(before) - context
	if excess > 0 {
		before = runewidth.TruncateLeft(before, excess, "…")
	}
	number := strconv.Itoa(pos.Line)
	gutter := func(label string) string { return r.paint(fmt.Sprintf("%*s |", len(number)+2, label), color.FgBlue) }
	fmt.Fprintf(&r.out, "%s %s%s%s\n", gutter(number), before, marked, runewidth.Truncate(after, context, "…"))
	fmt.Fprintf(&r.out, "%s %*s%s\n", gutter(""), runewidth.StringWidth(before), "", r.paint(strings.Repeat("^", max(1, runewidth.StringWidth(marked))), hue, color.Bold))
}

// printable keeps the spec's text from moving the terminal's cursor.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, strings.ReplaceAll(text, "\t", "    "))
}
