// Package xml has the functions that read XML.
package xml

import (
	"strings"
	"sync"

	"github.com/pipec-dev/pipec/runtime/internal/xmltree"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

// dialect is parse_xml or parse_winlog: the name for failures, and how it reads a text into a tree.
type dialect struct {
	function string
	read     func(tree *xmltree.Tree, text string, scratch *[]byte, maxDepth int) error
}

var (
	plain  = dialect{"parse_xml", (*xmltree.Tree).Read}
	winlog = dialect{"parse_winlog", readWindowsEvent}

	trees = sync.Pool{New: func() any { return new(xmltree.Tree) }}
)

// readWindowsEvent passes over what stands before the event, such as a syslog header.
func readWindowsEvent(tree *xmltree.Tree, text string, scratch *[]byte, maxDepth int) error {
	start := max(strings.Index(text, "<Event"), 0)
	return tree.ReadWindowsEvent(text[start:], scratch, maxDepth)
}

// Parse is parse_xml.
func Parse(c *value.Context, v value.Value) value.Value { return plain.parse(c, v) }

// Winlog is parse_winlog.
func Winlog(c *value.Context, v value.Value) value.Value { return winlog.parse(c, v) }

func (d *dialect) parse(c *value.Context, v value.Value) value.Value {
	tree := trees.Get().(*xmltree.Tree)
	defer trees.Put(tree)
	defer tree.Forget()
	ok := d.load(c, tree, v)
	if !ok {
		return value.Null()
	}
	buffer := c.Buffer()
	json, err := tree.AppendJSON(*buffer)
	*buffer = json
	if !d.succeeded(c, err) || !c.ResultFits(d.function, len(json)) {
		return value.Null()
	}
	return value.JSON(value.Finish(buffer))
}

// load reads an argument into a tree. It reports false for null, and after a failure.
func (d *dialect) load(c *value.Context, tree *xmltree.Tree, v value.Value) bool {
	text, ok := c.Need(d.function, v)
	if !ok {
		return false
	}
	if len(text) > c.Limits.EventSize {
		c.Fail(d.function + ": the text is larger than limits.event_size")
		return false
	}
	text = c.ValidText(text)
	return d.succeeded(c, d.read(tree, text, c.Buffer(), c.Limits.Depth))
}

func (d *dialect) succeeded(c *value.Context, err error) bool {
	if err != nil {
		c.Fail(d.function + ": " + err.Error())
	}
	return err == nil
}

// Picker gives some fields of a document without writing the others. It serves one goroutine.
type Picker struct {
	dialect *dialect
	wanted  []scan.Path
	tree    xmltree.Tree
	parts   value.Parts
}

// NewPicker returns parse_xml's picker, for paths of at least one key.
func NewPicker(wanted []scan.Path) *Picker {
	return &Picker{dialect: &plain, wanted: wanted, parts: value.NewParts(len(wanted))}
}

// NewWinlogPicker is NewPicker for parse_winlog.
func NewWinlogPicker(wanted []scan.Path) *Picker {
	p := NewPicker(wanted)
	p.dialect = &winlog
	return p
}

// Pick gives a value for each wanted path, good until the next Pick. It fails as the function does, except that
// the limits on the result hold only for the parts that are wanted.
func (p *Picker) Pick(c *value.Context, v value.Value) []value.Value {
	p.parts.Reset(c)
	defer p.tree.Forget()
	ok := p.dialect.load(c, &p.tree, v)
	if !ok {
		return p.parts.Values
	}
	buffer := c.Buffer()
	for slot, path := range p.wanted {
		start := len(*buffer)
		json, text, isText, err := p.tree.AppendAt(*buffer, path)
		*buffer = json
		switch {
		case isText:
			p.parts.Values[slot] = value.String(text)
		case p.dialect.succeeded(c, err) && c.ResultFits(p.dialect.function, len(json)-start):
			p.parts.Values[slot] = value.JSON(lex.View(json[start:]))
		default:
			clear(p.parts.Values)
			return p.parts.Values
		}
	}
	return p.parts.Values
}
