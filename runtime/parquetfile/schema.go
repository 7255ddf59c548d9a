package parquetfile

import (
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/pipec-dev/pipec/runtime/column"
	"github.com/pipec-dev/pipec/runtime/lex"
)

// Fields past these limits go to _rest. The library cannot have a definition level above 255.
const maxColumns, maxDefined = 2000, 200

// node is a field or an element that has a place in the file. Every one is optional, since types may be assumed.
type node struct {
	name string
	kind column.Kind
	// leaves are the Parquet columns at or under the node.
	leaves []*leaf
	// defined is the definition level of a value that is there.
	defined int
	// repeated is the repetition level of a List's elements after the first.
	repeated int
	element  *node
	// fields are a Record's, and byName finds one.
	fields []*node
	byName map[string]*node
	// quoted is the name as JSON.
	quoted string
	// first and next predict the order of keys from earlier events. first is the field that a Record last began with,
	// and next is the field that last followed this one.
	first, next *node
	// isSeen marks a field of the record that is being added.
	isSeen bool
	schema parquet.Node
}

// leaf gathers the values of one Parquet column.
type leaf struct {
	index  int
	values []parquet.Value
	// nulls has ready-made nulls for the lowest definition levels. Copying one is far quicker than making it.
	nulls [4]parquet.Value
}

var leafTypes = map[column.Kind]parquet.Node{
	column.Text:  parquet.String(),
	column.Int:   parquet.Int(64),
	column.Float: parquet.Leaf(parquet.DoubleType),
	column.Bool:  parquet.Leaf(parquet.BooleanType),
	column.Time:  parquet.Timestamp(parquet.Microsecond),
}

// newNode gives nil for a column whose values can only go to _rest. defined and repeated are the definition and
// repetition levels of the column's parent.
func newNode(c column.Column, defined, repeated int) *node {
	if defined >= maxDefined {
		return nil
	}
	n := &node{name: c.Name, quoted: string(lex.AppendQuoted(nil, c.Name)), kind: c.Kind, defined: defined + 1}
	switch c.Kind {
	case column.Mixed:
		return nil
	case column.Record:
		n.schema = n.addFields(c.Fields, repeated)
		if len(n.fields) == 0 {
			return nil
		}
	case column.List:
		// Between a list and its elements stands a repeated group, which takes one level of each sort.
		n.repeated = repeated + 1
		n.element = newNode(*c.Element, n.defined+1, n.repeated)
		if n.element == nil {
			return nil
		}
		n.leaves = n.element.leaves
		n.schema = parquet.List(n.element.schema)
	default:
		n.leaves = []*leaf{{}}
		n.schema = leafTypes[c.Kind]
	}
	n.schema = parquet.Optional(n.schema)
	return n
}

// addFields leaves out the names that query engines cannot have: the empty one, and all but the first of those that
// differ only in case.
func (n *node) addFields(fields []column.Column, repeated int) parquet.Group {
	group := parquet.Group{}
	n.byName = map[string]*node{}
	isTaken := map[string]bool{"": true, column.Rest: n.defined == 0}
	for _, c := range fields {
		folded := strings.ToLower(c.Name)
		field := newNode(c, n.defined, repeated)
		if field == nil || isTaken[folded] || len(n.leaves)+len(field.leaves) > maxColumns {
			continue
		}
		isTaken[folded] = true
		n.fields = append(n.fields, field)
		n.byName[c.Name] = field
		n.leaves = append(n.leaves, field.leaves...)
		group[c.Name] = field.schema
	}
	return group
}

// newRows lays out the columns for a type of events.
func newRows(event column.Column) (*rows, *parquet.Schema) {
	r := &rows{root: &node{kind: column.Record}, rest: &leaf{}}
	group := r.root.addFields(event.Fields, 0)
	// With Parquet's mark for JSON, ClickHouse would parse it, drop its nulls, and refuse a whole file for one long number.
	group[column.Rest] = parquet.Optional(parquet.String())
	// The library numbers the columns in the order of their names, which is that of the fields too.
	position := 0
	for _, field := range r.root.fields {
		if field.name < column.Rest {
			position += len(field.leaves)
		}
	}
	r.leaves = slices.Insert(slices.Clone(r.root.leaves), position, r.rest)
	for i, l := range r.leaves {
		l.index = i
		for defined := range l.nulls {
			l.nulls[defined] = parquet.NullValue().Level(0, defined, i)
		}
	}
	return r, parquet.NewSchema("event", group)
}
