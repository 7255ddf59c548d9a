package types_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"

	"github.com/pipec-dev/pipec/compiler/load"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
	"github.com/pipec-dev/pipec/runtime/pattern"
	"github.com/pipec-dev/pipec/runtime/value"
)

var typeCount = flag.Int("types", 150, "how many random types to compare with CUE")

const imports = `import ("strings", "list", "net", "time", "struct")
_used: [strings.MinRunes(1), list.MinItems(0), net.IP, time.Time, struct.MinFields(0)]
`

// sample is a random type.
type sample struct {
	// written is the type as a user writes it.
	written string
	// strict and lax say the same to CUE: fields are required with !, and optional ones may be null. Undeclared
	// fields ride along in pipec, so strict keeps the closed structs closed, and lax opens them.
	strict, lax string
	// value gives JSON that is likely to fit.
	value func() string
}

func plain(text string, value func() string) sample { return sample{text, text, text, value} }

// compose fills a format with each spelling of the parts.
func compose(format string, value func() string, parts ...sample) sample {
	var written, strict, lax []any
	for _, part := range parts {
		written, strict, lax = append(written, part.written), append(strict, part.strict), append(lax, part.lax)
	}
	return sample{fmt.Sprintf(format, written...), fmt.Sprintf(format, strict...), fmt.Sprintf(format, lax...), value}
}

type generator struct {
	*rand.Rand
	definitions []sample
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

var (
	numbers = []string{"0", "1", "-5", "7", "80", "255", "256", "70000", "1.5", "-0.25"}
	texts   = []string{`""`, `"a"`, `"ab"`, `"b"`, `"éé"`, `"123"`, `"10.0.0.1"`, `"::1"`, `"10.0.0.0/8"`, `"2026-01-02T03:04:05Z"`}
	others  = []string{"null", "true", "false", "[]", "{}", "[1]", `{"a":1}`}
)

func (g *generator) junk() string { return pick(g, pick(g, numbers, texts, others)...) }

// near gives a value of the sample, or at times any other.
func (g *generator) near(s sample) string {
	if g.IntN(10) == 0 {
		return g.junk()
	}
	return s.value()
}

func (g *generator) scalar() sample {
	number, text := func() string { return pick(g, numbers...) }, func() string { return pick(g, texts...) }
	switch g.IntN(7) {
	case 0, 1:
		return plain(pick(g, "int", "number", "uint8", "uint16", "int & >0", ">=1 & <256", "<=7", "int & !=7", "!=0", "number & >1.25"), number)
	case 2, 3:
		return plain(pick(g, "string", `=~"^a"`, `!~"b$"`, `!="a"`, `>"a"`, `=~"a" & !~"b"`, "strings.MinRunes(2)", "string & strings.MaxRunes(2)",
			`strings.HasPrefix("10.")`, `strings.HasSuffix("b")`, "string & net.IP", "string & net.IPv4", "string & net.IPCIDR", "time.Time"), text)
	case 4:
		return plain(pick(g, "bool", "null", "_", "!=null", "true"), g.junk)
	}
	constant := pick(g, number, text)()
	return plain(constant, func() string { return constant })
}

func (g *generator) sample(depth int) sample {
	if depth == 0 {
		return g.scalar()
	}
	a, b := g.sample(depth-1), g.sample(depth-1)
	either := func() string { return pick(g, a, b).value() }
	switch g.IntN(12) {
	case 0, 1:
		return compose("(%s | %s)", either, a, b)
	case 2:
		// A default only counts for what it allows.
		choice := compose("(%s | %s)", either, a, b)
		choice.written = fmt.Sprintf("(*(%s) | %s)", a.written, b.written)
		return choice
	case 3:
		return compose("((%s | %s) & (%[1]s | %[3]s))", either, a, b, g.scalar())
	case 4, 5:
		return g.list(a, b)
	case 6:
		g.definitions = append(g.definitions, a)
		return plain(fmt.Sprintf("#D%d", len(g.definitions)-1), a.value)
	case 7:
		return g.recursive(a)
	case 8:
		return a
	}
	return g.record(a, b)
}

func (g *generator) list(a, b sample) sample {
	format := pick(g, "[...%[1]s]", "[%[1]s, %[2]s]", "[%[1]s, ...%[2]s]", "([...%[1]s] & list.MinItems(1))", "(list.MaxItems(1) & [...%[1]s])", "([...%[1]s] & list.UniqueItems())")
	return compose(format, func() string {
		second := a
		if strings.Contains(format, "[2]") {
			second = b
		}
		return "[" + strings.Join([]string{g.near(a), g.near(second), g.near(second)}[:pick(g, 0, 1, 2, 2, 3)], ",") + "]"
	}, a, b)
}

func (g *generator) recursive(a sample) sample {
	name := fmt.Sprintf("#D%d", len(g.definitions))
	next := pick(g, "%s", "%s | null", "[...%s]", "%s & {...}")
	var value func() string
	value = func() string {
		if g.IntN(3) == 0 {
			return `{"a":` + g.near(a) + "}"
		} else if next[0] == '[' {
			return `{"a":` + g.near(a) + `,"next":[` + value() + "]}"
		}
		return `{"a":` + g.near(a) + `,"next":` + value() + "}"
	}
	field := g.field("next", plain(fmt.Sprintf(next, name), nil), true)
	g.definitions = append(g.definitions, compose("{%s, %s, ...}", value, g.field("a", a, false), field))
	return plain(name, value)
}

func (g *generator) field(name string, s sample, optional bool) sample {
	if optional {
		return sample{written: name + "?: " + s.written, strict: name + "?: null | " + s.strict, lax: name + "?: null | " + s.lax}
	}
	return sample{written: name + pick(g, ": ", "!: ") + s.written, strict: name + "!: " + s.strict, lax: name + "!: " + s.lax}
}

func (g *generator) record(a, b sample) sample {
	extra := g.scalar()
	parts := []sample{g.field("a", a, g.IntN(2) == 0), g.field(pick(g, "b", "c"), b, g.IntN(2) == 0), plain("", nil)}
	rest := pick(g, sample{lax: "..."}, plain("...", nil), plain("...", nil))
	switch g.IntN(7) {
	case 0:
		parts[2] = compose(`[=~"^x"]: %s,`, nil, extra)
	case 1:
		parts[2] = compose(`[=~"^x"]: %s, [=~"y$"]: %s,`, nil, extra, g.scalar())
	case 2:
		parts[2] = compose(`[!~"^[abc]$"]: %s,`, nil, extra)
	case 3:
		test := pick(g, "k == 1", "k != 1", "k > 1", "1 < k", "k == 0 || k == 7", "k > 0 && !(k >= 7)")
		parts[2] = compose("%s, if "+test+" {%s},", nil, g.field("k", plain("int", nil), false), g.field("x", extra, false))
		// Without this, CUE overflows its stack when it unifies the struct with a bound. The loader adds the same.
		parts[2].strict += " if true {},"
		parts[2].lax += " if true {},"
	}
	value := func() string {
		var fields []string
		for _, field := range []string{`"a":` + g.near(a), `"b":` + g.near(b), `"c":` + g.near(b), `"k":` + pick(g, "0", "1", "7"), `"x":` + g.near(extra), `"xy":` + g.near(extra)} {
			if g.IntN(6) > 0 && (g.IntN(4) == 0 || strings.Contains(parts[0].written[:1]+parts[1].written[:1]+parts[2].written, field[1:2])) {
				fields = append(fields, field)
			}
		}
		return "{" + strings.Join(fields, ",") + "}"
	}
	return compose(pick(g, "{%s, %s, %s %s}", "{%s, %s, %s %s}", "{{%s}, %s, %s %s}", "{%s, %s, %s %s}"), value, append(parts, rest)...)
}

// source gives one spelling of an event's type, with the definitions.
func (g *generator) source(event sample, spelling func(sample) string) string {
	text := imports + "#Event: " + spelling(event) + "\n"
	for i, definition := range g.definitions {
		text += fmt.Sprintf("#D%d: %s\n", i, spelling(definition))
	}
	return text
}

// loadEvent gives the shape of #Event, or nil and the reason why it is refused.
func loadEvent(t *testing.T, source string) (*model.Shape, string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "spec.cue")
	err := os.WriteFile(path, []byte(source+"topics: t: #event: #Event\npipelines: p: [{subscribe: \"t\"}]\n"), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	spec, diags, err := load.Spec(path, nil)
	if err != nil {
		t.Fatal(err)
	}
	if diags.HasErrors() {
		return nil, fmt.Sprint(diags)
	}
	return spec.Topics[0].Event, ""
}

func cueAccepts(schema cue.Value, text string) bool {
	return isComplete(schema.Unify(cuecontext.New().CompileString(text)))
}

// isComplete is CUE's validation, except that a value may fit several members of a choice.
func isComplete(v cue.Value) bool {
	if v.Validate(cue.Concrete(true)) == nil {
		return true
	}
	op, members := v.Eval().Expr()
	if op == cue.OrOp {
		return slices.ContainsFunc(members, isComplete)
	}
	parts, err := v.Fields(cue.Optional(true))
	if v.Kind() == cue.ListKind {
		elements, listErr := v.List()
		parts, err = &elements, listErr
	}
	if err != nil || v.Err() != nil {
		return false
	}
	for parts.Next() {
		constraint := parts.Selector().ConstraintType()
		if constraint == cue.RequiredConstraint || constraint != cue.OptionalConstraint && !isComplete(parts.Value()) {
			return false
		}
	}
	return true
}

func violation(shape *model.Shape, text string) string {
	if shape == nil {
		return ""
	}
	var context value.Context
	return context.Violation(value.JSON(text), runtimeType(shape, map[*model.Shape]*value.Type{}), value.JSON(text).Field)
}

func TestChoicesThatCUESimplifiesWrongly(t *testing.T) {
	for _, test := range []struct{ written, fits, breaks string }{
		{`*"" | !=0`, `""`, `0`},
		{`(*"" | !=0) | null`, `""`, `"a"`},
		{`(string & net.IPv4 | "a") & (string & net.IPv4 | "10.0.0.1")`, `"10.0.0.2"`, `"a"`},
		{`((string & net.IPv4 | "a") & ("a" | "10.0.0.1") & string & net.IPv4) | 80`, `"10.0.0.1"`, `"a"`},
	} {
		shape, reason := loadEvent(t, imports+"#Event: {v!: "+test.written+", ...}\n")
		if shape == nil {
			t.Fatal(reason)
		}
		why := violation(shape, `{"v":`+test.fits+"}")
		if why != "" {
			t.Errorf("%s refuses %s: %s", test.written, test.fits, why)
		}
		if violation(shape, `{"v":`+test.breaks+"}") == "" {
			t.Errorf("%s accepts %s", test.written, test.breaks)
		}
	}
}

func TestTypesAgreeWithCUE(t *testing.T) {
	var refused, accepted, rejected, proved int
	for seed := range *typeCount {
		g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
		inner := g.sample(1 + seed%3)
		event := compose("{%s, ...}", nil, g.field("v", inner, false))
		written := g.source(event, func(s sample) string { return s.written })
		shape, reason := loadEvent(t, written)
		if shape == nil {
			refused++
			t.Logf("seed %d is refused: %s\n%s", seed, reason, written)
			continue
		}
		oracle := func(spelling func(sample) string) cue.Value {
			return cuecontext.New().CompileString(g.source(event, spelling)).LookupPath(cue.ParsePath("#Event"))
		}
		strict, lax := oracle(func(s sample) string { return s.strict }), oracle(func(s sample) string { return s.lax })
		var events []string
		for range 20 {
			text := `{"v":` + g.near(inner) + "}"
			events = append(events, text)
			why := violation(shape, text)
			if why == "" {
				accepted++
			} else {
				rejected++
			}
			if why == "" && !cueAccepts(lax, text) || why != "" && cueAccepts(strict, text) {
				t.Errorf("seed %d: CUE disagrees on %s, of which pipec says %q\n%s", seed, text, why, written)
				break
			}
		}
		proved += checkProofs(t, shape, events, written)
	}
	t.Logf("%d types refused; %d events accepted, %d rejected; %d proofs complete", refused, accepted, rejected, proved)
	if refused > *typeCount/20 || accepted < rejected/4 || rejected < accepted/4 || proved == 0 {
		t.Error("the samples are too one-sided to show anything")
	}
}

// checkProofs requires that what is left to test of a shape decides as the whole does, for the events of a
// type. It gives the number of types for which nothing is left.
func checkProofs(t *testing.T, shape *model.Shape, events []string, source string) (proved int) {
	t.Helper()
	declared := types.FromShape(shape, types.Any)
	for i, text := range events {
		fits := violation(shape, text) == ""
		known := []*types.Type{types.Constant(text), types.OneOf([]string{text, events[i/2]}), types.OpenRecord}
		if fits {
			known = append(known, declared)
		}
		for _, each := range known {
			left, conflicts := each.Prove(shape)
			if left == nil {
				proved++
			}
			// A conflict may be about the elements of a list that is empty, or about a field that is null.
			isCertain := len(conflicts) > 0 && each == known[0] && !slices.ContainsFunc(conflicts[0].Path, func(s model.Segment) bool { return s.Kind != model.Key })
			if fits != (violation(left, text) == "") || fits && isCertain {
				t.Errorf("the proof for %s is wrong about %s, which fits: %v\n%s", each, text, fits, source)
				return proved
			}
		}
	}
	// A topic passes events on to another of a different type, so each declared type must also be true of them.
	for _, text := range events {
		if violation(shape, text) == "" && !holds(declared, text) {
			t.Errorf("%s fits, but is not of the declared type %s\n%s", text, declared, source)
			break
		}
	}
	return proved
}

// holds reports whether a value is among those of a type.
func holds(t *types.Type, text string) bool {
	if !t.Allows(text) {
		return t.Assumed
	}
	elements, _ := types.Elements(text)
	var fields map[string]json.RawMessage
	_ = json.Unmarshal([]byte(text), &fields) // anything but a record has none
	for name, field := range fields {
		if !holds(t.Field(name), string(field)) {
			return false
		}
	}
	return !slices.ContainsFunc(elements, func(element string) bool { return !holds(t.Element(), element) })
}

// runtimeType makes what the generated code spells out.
func runtimeType(shape *model.Shape, named map[*model.Shape]*value.Type) *value.Type {
	if shape == nil || named[shape] != nil {
		return named[shape]
	}
	t := &value.Type{Whole: shape.Kinds&model.Number == model.Int, Proved: shape.Proved, Bounds: runtimeBounds(shape.Bounds), Sizes: runtimeBounds(shape.Sizes)}
	named[shape] = t
	for kinds, kind := range map[model.Kinds]value.Kind{
		model.Null: value.KindNull, model.Bool: value.KindBool, model.Number: value.KindNumber,
		model.String: value.KindString, model.List: value.KindList, model.Record: value.KindRecord,
	} {
		if shape.Kinds&kinds != 0 {
			t.Kinds |= kind
		}
	}
	// A part may be unfinished while the whole is made, so each is reached through a Ref.
	part := func(shape *model.Shape) value.Type {
		inner := runtimeType(shape, named)
		return value.Type{Kinds: inner.Kinds, Ref: inner}
	}
	t.Ref, t.Element, t.Rest = runtimeType(shape.Ref, named), runtimeType(shape.Element, named), runtimeType(shape.Rest, named)
	for _, text := range shape.Enum {
		t.Enum = append(t.Enum, value.JSON(text))
	}
	for _, form := range shape.Forms {
		t.Forms = append(t.Forms, value.Form{Name: string(form), Test: formTests[form]})
	}
	for _, leading := range shape.Leading {
		t.Leading = append(t.Leading, part(leading))
	}
	for _, field := range shape.Fields {
		t.Fields = append(t.Fields, value.FieldType{Name: field.Name, Optional: field.Optional, Type: part(field.Shape)})
	}
	for _, each := range shape.Patterns {
		t.Patterns = append(t.Patterns, value.PatternType{Key: part(each.Key), Type: part(each.Shape)})
	}
	for _, each := range shape.Conditions {
		t.Conditions = append(t.Conditions, value.Condition{If: part(each.If), Then: part(each.Then)})
	}
	for _, group := range shape.Choices {
		var choices []value.Type
		for _, choice := range group {
			choices = append(choices, part(choice))
		}
		t.Choices = append(t.Choices, choices)
	}
	return t
}

var formTests = map[model.Form]func(*value.Context, value.Value) bool{
	model.FormIP: value.IsIP, model.FormIPv4: value.IsIPv4, model.FormIPv6: value.IsIPv6, model.FormCIDR: value.IsCIDR,
	model.FormTime: value.IsTimeText, model.FormUnique: value.IsUnique,
}

func runtimeBounds(bounds []model.Bound) (all []value.Bound) {
	for _, bound := range bounds {
		each := value.Bound{Op: bound.Op, Operand: value.JSON(bound.Operand)}
		if strings.HasSuffix(bound.Op, "~") {
			source, _ := types.Unquote(bound.Operand)
			each.Pattern = pattern.MustCompile(source)
		}
		all = append(all, each)
	}
	return all
}
