// Package table is what the formats with a header and rows share: it writes a row's cells as an event.
package table

import (
	"strings"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/scan"
)

// Kind says which cells of a column can be copied as they are.
type Kind uint8

// The kinds.
const (
	Other Kind = iota
	Text
	Integer
	Decimal
)

// Column describes one cell of each row.
type Column struct {
	// Path is where the value goes. Of two equal paths, the last counts.
	Path []string
	Kind Kind
	// Convert appends a cell as JSON, or reports false for a bad one. It is not called for the cells that copyPlain can
	// copy: text without escapes in a Text column, and plain numbers in an Integer or Decimal one.
	Convert func(dst []byte, cell string) ([]byte, bool)
	// Type names what a cell must be, for a dead letter.
	Type string
}

// Dialect is how a format writes its rows.
type Dialect struct {
	Separator string
	// Unset is the cell that leaves its field out. Empty is the cell that stands for an empty value, such as Zeek's
	// (empty). It is never copied as it is, but goes to Convert.
	Unset, Empty string
	// Lenient keeps a bad cell as text, and a row with too few or too many cells as the field unparsed.
	Lenient bool
}

// Layout is a header, compiled for writing events.
type Layout struct {
	Dialect
	// opening is the start of every event, up to the first column.
	opening string
	// tag is the field that opening holds, or nil.
	tag     *scan.Node
	steps   []step
	columns int
	// keyBytes is the most that a row's event takes besides its cells.
	keyBytes int
	// inOrder says that copyPlain can read rows: the steps take the cells in the row's order, and Separator and Unset
	// are one byte each.
	inOrder bool
	// unsetCell is Unset with its separator, and emptyStart the first byte of Empty.
	unsetCell  uint16
	emptyStart byte
}

type action uint8

const (
	writeCell action = iota
	openRecord
	closeRecord
)

// shortKey is how much of a key one move copies.
const shortKey = 32

// step is one action in writing a row's event.
type step struct {
	action action
	cell   int
	// key has a comma before it and a colon after it. short has the same bytes, if they fit.
	key   string
	short [shortKey + 1]byte
	// node is the field that the program reads here, or nil.
	node *scan.Node
	Column
}

// member is a column, or a record of them.
type member struct {
	name    string
	cell    int
	members []*member
	byName  map[string]*member
}

func (m *member) child(name string) *member {
	if m.byName[name] == nil {
		if m.byName == nil {
			m.byName = map[string]*member{}
		}
		m.byName[name] = &member{name: name, cell: -1}
		m.members = append(m.members, m.byName[name])
	}
	return m.byName[name]
}

// maxNesting keeps a header from making events deeper than any real one.
const maxNesting = 16

// NewLayout compiles columns. If tagKey is not empty, each event starts with that field, set to tag.
func NewLayout(fields *scan.Table, dialect Dialect, columns []Column, tagKey, tag string) *Layout {
	l := &Layout{Dialect: dialect, opening: "{", columns: len(columns)}
	isColumn := map[string]bool{}
	for _, column := range columns {
		isColumn[strings.Join(column.Path, ".")] = true
	}
	var root member
	for i, column := range columns {
		m := &root
		for _, name := range keysOf(column.Path, isColumn) {
			m = m.child(strings.ToValidUTF8(name, "\uFFFD"))
		}
		m.cell = i
	}
	if tagKey != "" && root.byName[tagKey] == nil {
		opening := lex.AppendQuoted([]byte("{"), tagKey)
		opening = append(opening, ':')
		l.opening = string(lex.AppendQuoted(opening, tag))
		l.tag = fields.Root.Child(tagKey)
	}
	l.keyBytes = len(l.opening) + shortKey
	l.compile(&root, &fields.Root, columns)
	l.prepareCopying()
	return l
}

// keysOf gives the nested keys under which a column's value goes. A name that is itself a column cannot be a record too,
// so from there on the path stays one dotted key. So does all of a path that is too deep.
func keysOf(path []string, isColumn map[string]bool) []string {
	depth := 0
	for depth < len(path)-1 && len(path) <= maxNesting && !isColumn[strings.Join(path[:depth+1], ".")] {
		depth++
	}
	return append(path[:depth:depth], strings.Join(path[depth:], "."))
}

// compile adds the steps that write a record's members. parent is the record's node in the program's fields, or nil.
func (l *Layout) compile(record *member, parent *scan.Node, columns []Column) {
	for _, m := range record.members {
		s := step{action: openRecord, cell: m.cell, key: string(append(lex.AppendQuoted([]byte(","), m.name), ':'))}
		if parent != nil {
			s.node = parent.Child(m.name)
		}
		copy(s.short[:], s.key)
		l.keyBytes += len(s.key) + len(`""`)
		if m.cell >= 0 {
			s.action = writeCell
			s.Column = columns[m.cell]
			if len(s.key) > shortKey {
				s.Kind = Other
			}
		}
		l.steps = append(l.steps, s)
		if s.action == openRecord {
			l.compile(m, s.node, columns)
			l.steps = append(l.steps, step{action: closeRecord, key: s.key, node: s.node})
		}
	}
}

// prepareCopying sets inOrder, and the fields that copyPlain needs, if the layout allows that.
func (l *Layout) prepareCopying() {
	if len(l.Separator) != 1 || len(l.Unset) != 1 || !strings.Contains("\t |,;", l.Separator) {
		return
	}
	l.unsetCell = uint16(l.Unset[0]) | uint16(l.Separator[0])<<8
	l.emptyStart = (l.Empty + l.Separator)[0]
	taken := 0
	for _, s := range l.steps {
		if s.action == writeCell && s.cell == taken {
			taken++
		} else if s.action == writeCell {
			return
		}
	}
	l.inOrder = taken == l.columns
}
