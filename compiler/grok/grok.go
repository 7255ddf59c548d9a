// Package grok expands grok patterns into the marked expressions of runtime/pattern, and finds their mistakes.
package grok

import (
	"encoding/json"
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/runtime/pattern"
)

// Parser is the patterns of one call of parse_grok.
type Parser struct {
	// Fields are in the order of their first captures, except that those of one nested record are neighbours.
	Fields   []Field
	Patterns []Pattern
}

// Field is a part of the result that captures fill.
type Field struct {
	Path []string
	// Kinds are the kinds of value that the field's captures can give.
	Kinds model.Kinds
	// Repeats says that one match can fill it more than once, which gives a list.
	Repeats bool
}

// Pattern is an expanded pattern, with a Capture for each group.
type Pattern struct {
	Written, Source string
	Captures        []Capture
}

// Capture says which field a group's text goes to, and which kind of value it is converted to.
type Capture struct {
	Path []string
	Kind model.Kinds
}

// Compile reports the first mistake of each pattern, and gives nil if there is any.
func Compile(texts []model.Text, own []*model.Pattern, diags *diag.List) *Parser {
	p := &Parser{}
	before := len(*diags)
	for _, text := range texts {
		e := &expansion{own: own, diags: diags}
		tree := e.run(text)
		if tree == nil {
			continue
		}
		p.Patterns = append(p.Patterns, Pattern{Written: text.Value, Source: e.out.String(), Captures: e.captures})
		for i, capture := range e.captures {
			p.add(capture, e.places[i], diags)
		}
		if len(*diags) == before {
			p.noteRepeats(tree, e.captures)
		}
	}
	if len(*diags) > before {
		return nil
	}
	return p
}

// Check reports the first mistake in each of a spec's own patterns.
func Check(own []*model.Pattern, diags *diag.List) {
	for _, each := range own {
		if !wholeName.MatchString(each.Name) {
			diags.Errorf(diag.Syntax, each.Pos, "no grok pattern can refer to %q", each.Name).Help = "name it with only letters, digits and _"
			continue
		}
		e := &expansion{own: own, diags: diags, open: []string{each.Name}}
		e.run(each.Source)
	}
}

// add notes the field of a capture. A new field goes after the last one that shares the most leading keys with it, so
// that the fields of a nested record stay together.
func (p *Parser) add(capture Capture, at diag.Pos, diags *diag.List) {
	place, mostShared := len(p.Fields), 1
	for i, field := range p.Fields {
		shared, shorter := 0, min(len(field.Path), len(capture.Path))
		for shared < shorter && field.Path[shared] == capture.Path[shared] {
			shared++
		}
		switch {
		case slices.Equal(field.Path, capture.Path):
			p.Fields[i].Kinds |= capture.Kind
			return
		case shared == shorter:
			name := strings.Join(field.Path[:shared], ".")
			diags.Errorf(diag.TypeMismatch, at, "%q is both a capture and a record of captures", name).Help =
				fmt.Sprintf("give the capture a name of its own, such as %q", name+".text")
			return
		case shared >= mostShared:
			place, mostShared = i+1, shared
		}
	}
	p.Fields = slices.Insert(p.Fields, place, Field{Path: capture.Path, Kinds: capture.Kind})
}

// noteRepeats sets Repeats for each field that two captures can fill in one match. It gives the indexes of the fields
// that the tree fills.
func (p *Parser) noteRepeats(tree *syntax.Regexp, captures []Capture) (filled []int) {
	if tree.Op == syntax.OpCapture && tree.Name == "" {
		filled = append(filled, p.IndexOf(captures[tree.Cap-1]))
	}
	for _, sub := range tree.Sub {
		more := p.noteRepeats(sub, captures)
		for _, index := range more {
			if tree.Op != syntax.OpAlternate && slices.Contains(filled, index) {
				p.Fields[index].Repeats = true
			}
		}
		filled = append(filled, more...)
	}
	return filled
}

// IndexOf finds a capture's field.
func (p *Parser) IndexOf(capture Capture) int {
	return slices.IndexFunc(p.Fields, func(f Field) bool { return slices.Equal(f.Path, capture.Path) })
}

// Keys gives the keys that the result can have, in order.
func (p *Parser) Keys() (keys []string) {
	for _, field := range p.Fields {
		keys = append(keys, field.Path[0])
	}
	return slices.Compact(keys)
}

// Tree parses the Source.
func (p Pattern) Tree() *syntax.Regexp {
	tree, _ := pattern.ParseMarked(p.Source) // Compile has parsed it
	return tree
}

// Node encodes the parser as a constant, which replaces the patterns among the arguments of a checked call.
func (p *Parser) Node() model.Const {
	encoded, _ := json.Marshal(p) // it has only text and numbers
	return model.Const{JSON: string(encoded)}
}

// FromNode is the opposite of Node.
func FromNode(node model.Node) *Parser {
	p := &Parser{}
	err := json.Unmarshal([]byte(node.(model.Const).JSON), p)
	if err != nil {
		panic(err)
	}
	return p
}
