package load

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// scalars reads a type that says nothing about the inside of a list or a record.
func (s *shaper) scalars(v cue.Value, at *node) *model.Shape {
	if isUnfinished(v) {
		s.refuseUnfinished(v, at)
		return anyShape()
	}
	v = v.Eval()
	var choices []*model.Shape
	for _, member := range members(v) {
		choices = append(choices, s.scalars(member, at))
	}
	if choices != nil {
		return choiceOf(choices)
	}
	shape := &model.Shape{Pos: at.pos, Kinds: kindsOf(v)}
	switch kind := v.IncompleteKind(); {
	case kind == cue.BottomKind, kind == cue.NullKind:
	case kind == cue.BytesKind:
		s.refuse(at.pos, "%s is bytes, which JSON does not have", at.path()).Help = "write string"
	case v.IsConcrete() && !isValidator(v):
		text, _ := v.MarshalJSON() // a concrete scalar always encodes
		shape.Enum = []string{string(text)}
	default:
		s.constrain(shape, v, at)
	}
	if shape.Kinds&model.Record != 0 {
		shape.Rest = anyShape()
	}
	return shape
}

var boundOps = []cue.Op{cue.LessThanOp, cue.LessThanEqualOp, cue.GreaterThanOp, cue.GreaterThanEqualOp, cue.NotEqualOp, cue.RegexMatchOp, cue.NotRegexMatchOp}

// constrain adds the bounds and validators of an evaluated scalar type.
func (s *shaper) constrain(shape *model.Shape, v cue.Value, at *node) {
	switch op, parts := v.Expr(); {
	case op == cue.AndOp:
		for _, part := range parts {
			s.constrain(shape, part, at)
		}
	case isValidator(v):
		s.validate(shape, v, at)
	case op == cue.NoOp:
	case slices.Contains(boundOps, op) && len(parts) == 1 && isScalar(parts[0]) && parts[0].Kind() != cue.BytesKind:
		s.bound(shape, op.String(), parts[0], at)
	default:
		s.refuse(at.pos, "events cannot be checked against %s", brief(v)).Help = `write a value, or a bound on a scalar, such as >=1 or !="x"`
	}
}

func (s *shaper) bound(shape *model.Shape, op string, operand cue.Value, at *node) {
	text, _ := operand.MarshalJSON() // the operand of an evaluated bound is concrete
	if string(text) == "null" {
		shape.Kinds &^= model.Null
		return
	}
	if op == "=~" || op == "!~" {
		source, _ := operand.String()
		_, err := regexp.Compile(source)
		if err != nil {
			s.refuse(at.pos, "the pattern in the type of %s is not valid: %v", at.key, err).Help = `escape a special character in a raw string: #"\("#`
			return
		}
	}
	shape.Bounds = append(shape.Bounds, model.Bound{Op: op, Operand: string(text)})
}

// validator is one of CUE's validator functions that events can be checked against. One with neither a size nor a
// pattern is a model.Form.
type validator struct {
	kinds model.Kinds
	// size is the operator of the bound that the argument puts on the size.
	size string
	// pattern is a regular expression, with %s for the argument.
	pattern string
}

var validators = map[string]validator{
	"strings.MinRunes":       {kinds: model.String, size: ">="},
	"strings.MaxRunes":       {kinds: model.String, size: "<="},
	"strings.HasPrefix":      {kinds: model.String, pattern: "^%s"},
	"strings.HasSuffix":      {kinds: model.String, pattern: "%s$"},
	"strings.Contains":       {kinds: model.String, pattern: "%s"},
	"list.MinItems":          {kinds: model.List, size: ">="},
	"list.MaxItems":          {kinds: model.List, size: "<="},
	"struct.MinFields":       {kinds: model.Record, size: ">="},
	"struct.MaxFields":       {kinds: model.Record, size: "<="},
	string(model.FormUnique): {kinds: model.List},
	string(model.FormIP):     {kinds: model.String},
	string(model.FormIPv4):   {kinds: model.String},
	string(model.FormIPv6):   {kinds: model.String},
	string(model.FormCIDR):   {kinds: model.String},
	string(model.FormTime):   {kinds: model.String},
}

// validatorOf gives the name and the arguments of a validator, or "" if v is none.
func validatorOf(v cue.Value) (name string, arguments []cue.Value) {
	op, parts := v.Eval().Expr()
	if op != cue.CallOp {
		return "", nil
	}
	return strings.TrimSuffix(fmt.Sprint(parts[0]), "()"), parts[1:]
}

func isValidator(v cue.Value) bool {
	name, _ := validatorOf(v)
	return name != ""
}

// validated reads a unification of which some parts are validators or !=null. plain has all the other parts.
func (s *shaper) validated(parts, plain []cue.Value, at *node) *model.Shape {
	shape := &model.Shape{Kinds: model.Any, Rest: anyShape()}
	if len(plain) > 0 {
		shape = s.allOf(plain, cue.Value{}, at)
	}
	for _, part := range parts {
		if isValidator(part) {
			s.validate(shape, part, at)
		} else if isNotNull(part) {
			shape.Kinds &^= model.Null
		}
	}
	return shape
}

func (s *shaper) validate(shape *model.Shape, v cue.Value, at *node) {
	name, arguments := validatorOf(v)
	known, isKnown := validators[name]
	if !isKnown {
		mistake := s.refuse(at.pos, "events cannot be checked against %s", name)
		mistake.Help = "use a choice (a | b), a bound such as >=1 or =~\"pattern\", or a where step\nthese validators are enforced: " +
			strings.Join(slices.Sorted(maps.Keys(validators)), ", ")
		return
	}
	shape.Kinds &= known.kinds
	switch {
	case known.size != "":
		size, _ := arguments[0].Int64() // CUE has checked the argument's type
		shape.Sizes = append(shape.Sizes, sizeBound(known.size, int(size)))
	case known.pattern != "":
		text, _ := arguments[0].String()
		shape.Bounds = append(shape.Bounds, model.Bound{Op: "=~", Operand: types.Quote(fmt.Sprintf(known.pattern, regexp.QuoteMeta(text)))})
	default:
		shape.Forms = append(shape.Forms, model.Form(name))
	}
}

func sizeBound(op string, size int) model.Bound {
	return model.Bound{Op: op, Operand: strconv.Itoa(size)}
}
