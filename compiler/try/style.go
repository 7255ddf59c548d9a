package try

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/fatih/color"
	"github.com/mattn/go-runewidth"

	"github.com/pipec-dev/pipec/runtime/lex"
)

// Style is how text for people looks.
type Style struct {
	IsColoured bool
	// Width is the number of columns past which JSON is broken into lines. No value is ever cut.
	Width int
}

// paint gives text that is safe to print, in a colour if the style has them.
func (s Style) paint(text string, attributes ...color.Attribute) string {
	text = printable(text)
	if !s.IsColoured || len(attributes) == 0 {
		return text
	}
	painter := color.New(attributes...)
	painter.EnableColor()
	return painter.Sprint(text)
}

// printable spells out the characters with which a log could steer the terminal, or reorder what it shows.
func printable(text string) string {
	isUnsafe := func(r rune) bool { return r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) }
	text = strings.ToValidUTF8(text, "\ufffd")
	if !strings.ContainsFunc(text, isUnsafe) {
		return text
	}
	var safe strings.Builder
	for _, r := range text {
		switch {
		case r == '\n':
			safe.WriteString(`\n`)
		case isUnsafe(r):
			fmt.Fprintf(&safe, `\u%04x`, r)
		default:
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// layout is JSON being written for people. A record or a list stays on one line if it fits there.
type layout struct {
	Style
	out strings.Builder
}

// json lays out compact JSON that starts in a column. Further lines are indented by margin.
func (s Style) json(text string, column, margin int) string {
	l := layout{Style: s}
	l.value(text, column, margin)
	return l.out.String()
}

// member is a field of a record, with its quoted key, or an element of a list, with no key.
type member struct{ key, value string }

func membersOf(container string) (members []member) {
	if container[0] == '{' {
		for key, value := range lex.Members(container) {
			members = append(members, member{key, value})
		}
		return members
	}
	for element := range lex.Elements(container) {
		members = append(members, member{value: element})
	}
	return members
}

func isContainer(text string) bool { return text[0] == '{' || text[0] == '[' }

func (l *layout) value(text string, column, margin int) {
	if !isContainer(text) || text == "{}" || text == "[]" || l.fits(text, column) {
		l.inline(text)
		return
	}
	const step = 2
	l.out.WriteByte(text[0])
	for i, m := range membersOf(text) {
		if i > 0 {
			l.out.WriteByte(',')
		}
		l.newLine(margin + step)
		l.key(m.key)
		l.value(m.value, margin+step+runewidth.StringWidth(m.key)+len(": ,"), margin+step)
	}
	l.newLine(margin)
	l.out.WriteByte(text[len(text)-1])
}

func (l *layout) fits(text string, column int) bool {
	const mostBytesInAColumn = 4
	if len(text) > l.Width*mostBytesInAColumn {
		return false
	}
	var plain layout
	plain.inline(text)
	return column+runewidth.StringWidth(plain.out.String()) <= l.Width
}

func (l *layout) inline(text string) {
	switch {
	case text[0] == '"':
		l.out.WriteString(l.paint(text, color.FgGreen))
	case !isContainer(text):
		l.out.WriteString(l.paint(text, color.FgYellow))
	default:
		l.out.WriteByte(text[0])
		for i, m := range membersOf(text) {
			if i > 0 {
				l.out.WriteString(", ")
			}
			l.key(m.key)
			l.inline(m.value)
		}
		l.out.WriteByte(text[len(text)-1])
	}
}

func (l *layout) key(quoted string) {
	if quoted != "" {
		l.out.WriteString(l.paint(quoted, color.FgCyan) + ": ")
	}
}

func (l *layout) newLine(margin int) {
	l.out.WriteString("\n" + strings.Repeat(" ", margin))
}
