package sigmadata

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pipec-dev/pipec/compiler/needles"
	"github.com/pipec-dev/pipec/compiler/sigma"
	engine "github.com/pipec-dev/pipec/runtime/step/sigma"
)

// mostScreens bounds the screens of one regular expression.
const mostScreens = 4

// lowering turns the nodes of a rule into those of the engine, which has two kinds of test. A leaf compares a field with
// literals, and all leaves of a field are decided by one search. A check, such as a regular expression, runs on its own.
// So each test becomes a leaf if it can. Otherwise it becomes a check behind screens: leaves that must hold if the check
// does, and that rule out most events cheaply.
type lowering struct {
	fields map[string]int
}

func (l lowering) node(n *sigma.Node) engine.Node {
	var operands []engine.Node
	for _, child := range n.Children {
		operands = append(operands, l.node(child))
	}
	switch n.Op {
	case sigma.OpAnd:
		return join(engine.And, operands)
	case sigma.OpOr:
		return join(engine.Or, operands)
	case sigma.OpNot:
		return engine.Node{Op: engine.Not, Of: operands}
	case sigma.OpSelection:
		return engine.Node{Op: engine.Selection, Index: n.Selection}
	default:
		return l.test(n.Test)
	}
}

// join gives the flattest node for an `and` or an `or`.
func join(op engine.Op, operands []engine.Node) engine.Node {
	var flat []engine.Node
	for _, operand := range operands {
		if operand.Op == op {
			flat = append(flat, operand.Of...)
		} else {
			flat = append(flat, operand)
		}
	}
	if op == engine.Or {
		flat = mergeLeaves(flat)
	}
	if len(flat) == 1 {
		return flat[0]
	}
	return engine.Node{Op: op, Of: flat}
}

// mergeLeaves makes one leaf of the alternatives that differ only in their texts.
func mergeLeaves(alternatives []engine.Node) (merged []engine.Node) {
	type kind struct {
		op    engine.Op
		field int
	}
	places := map[kind]int{}
	for _, n := range alternatives {
		place, isKnown := places[kind{n.Op, n.Index}]
		if isKnown && n.Op.IsLeaf() {
			merged[place].Texts = append(merged[place].Texts, n.Texts...)
			continue
		}
		places[kind{n.Op, n.Index}] = len(merged)
		merged = append(merged, n)
	}
	for i := range merged {
		slices.Sort(merged[i].Texts)
		merged[i].Texts = slices.Compact(merged[i].Texts)
	}
	return merged
}

var (
	orders = map[sigma.Comparison][]int{
		sigma.Equal: {0}, sigma.Less: {-1}, sigma.LessOrEqual: {-1, 0}, sigma.Greater: {1}, sigma.GreaterOrEqual: {0, 1},
	}
	units = map[sigma.TimePart]engine.Unit{
		sigma.Minute: engine.Minute, sigma.Hour: engine.Hour, sigma.Day: engine.Day,
		sigma.Week: engine.Week, sigma.Month: engine.Month, sigma.Year: engine.Year,
	}
	places = map[sigma.Place]engine.Op{
		sigma.Whole: engine.Equals, sigma.Start: engine.Starts, sigma.End: engine.Ends, sigma.Anywhere: engine.Contains,
	}
)

// field is the index of a field.
type field int

func (f field) leaf(op engine.Op, texts ...string) engine.Node {
	return engine.Node{Op: op, Index: int(f), Texts: texts}
}

// check gives the node for a check behind its screens. If there are none, the screen is that the field has a value.
func (f field) check(op engine.Op, operands engine.Check, screens ...engine.Node) engine.Node {
	if len(screens) == 0 {
		screens = []engine.Node{f.leaf(engine.Starts, "")}
	}
	return join(engine.And, append(screens, engine.Node{Op: op, Index: int(f), Check: &operands}))
}

func (l lowering) test(t *sigma.Test) engine.Node {
	f := field(l.fields[t.Field])
	switch t.Kind {
	case sigma.KindPattern:
		return f.pattern(t.Pattern, t.Cased)
	case sigma.KindRegex:
		return f.regex(t.Regex)
	case sigma.KindCIDR:
		return f.check(engine.Network, engine.Check{Network: t.Network})
	case sigma.KindNumber:
		return f.number(t)
	case sigma.KindTime:
		return f.check(engine.Time, engine.Check{Text: floatText(t.Number), Orders: orders[t.Compare], Unit: units[t.TimePart]})
	case sigma.KindFieldRef:
		return f.check(engine.Reference, engine.Check{Other: l.fields[t.Other], Place: places[t.Place], Cased: t.Cased})
	case sigma.KindNull:
		return engine.Node{Op: engine.Null, Index: int(f)}
	default:
		return engine.Node{Op: engine.Exists, Index: int(f)}
	}
}

func (f field) regex(expression string) engine.Node {
	var screens []engine.Node
	choices := needles.Of(expression, engine.Fold)
	for _, choice := range choices[:min(len(choices), mostScreens)] {
		screens = append(screens, f.leaf(engine.Contains, choice...))
	}
	return f.check(engine.Regex, engine.Check{Text: expression}, screens...)
}

// floatText gives equal numbers the same text.
func floatText(n float64) string {
	if n == 0 {
		return "0"
	}
	return strconv.FormatFloat(n, 'g', -1, 64)
}

func (f field) number(t *sigma.Test) engine.Node {
	operands := engine.Check{Text: t.Digits, Orders: orders[t.Compare]}
	if t.Digits == "" {
		operands.Text = floatText(t.Number)
	}
	if t.Compare != sigma.Equal {
		return f.check(engine.Number, operands)
	}
	leaf := f.leaf(engine.Counts, floatText(t.Number))
	const exactFloats = 1 << 53 // below this, no two integers are the same float
	if math.Abs(t.Number) < exactFloats {
		return leaf
	}
	return f.check(engine.Number, operands, leaf)
}

func (f field) pattern(pattern sigma.Pattern, isCased bool) engine.Node {
	if len(pattern) == 0 {
		return f.leaf(engine.Equals, "")
	}
	var screens []engine.Node
	// parts has the pattern cut at each *, and each of those pieces cut at each ?.
	parts := [][]string{{""}}
	hasAnyChar := false
	for i, piece := range pattern {
		part := &parts[len(parts)-1]
		switch piece.Kind {
		case sigma.AnyText:
			parts = append(parts, []string{""})
		case sigma.AnyChar:
			hasAnyChar = true
			*part = append(*part, "")
		case sigma.Literal:
			text := strings.Map(engine.Fold, piece.Text)
			screens = append(screens, f.leaf(placeOf(i == 0, i == len(pattern)-1), text))
			if isCased {
				text = piece.Text
			}
			(*part)[len(*part)-1] = text
		}
	}
	switch {
	case !hasAnyChar && len(screens) == 0:
		return f.leaf(engine.Starts, "")
	case !hasAnyChar && len(screens) == 1 && !isCased:
		return screens[0]
	}
	return f.check(engine.Wildcards, engine.Check{Parts: parts, Cased: isCased}, screens...)
}

// placeOf gives the leaf for a literal by where it is in its pattern.
func placeOf(isFirst, isLast bool) engine.Op {
	switch {
	case isFirst && isLast:
		return engine.Equals
	case isFirst:
		return engine.Starts
	case isLast:
		return engine.Ends
	}
	return engine.Contains
}
