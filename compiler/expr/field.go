package expr

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

func (t *typer) identifier(node *ast.IdentifierNode, scope Scope) value {
	at := t.span(node.Location())
	root := func(root model.Root) value {
		typ := *scope.root(root)
		if typ.Gone != nil {
			because(t.errorf(diag.UnknownField, at, "%s cannot be here: %s", node.Value, typ.Gone.Reason), typ.Gone)
			return invalid(at)
		}
		return value{node: model.Field{Root: root}, typ: typ, at: at}
	}
	switch name := node.Value; {
	case name == "null":
		return constantValue("null", at)
	case name == "this":
		return root(model.Event)
	case name == "$meta":
		return root(model.Meta)
	case name == "$raw":
		return root(model.Raw)
	case strings.HasPrefix(name, "$"):
		return t.local(name, at, scope)
	case t.parameters[name].node != nil:
		return t.parameter(name, at, scope)
	default:
		return t.topField(name, at, scope)
	}
}

// topField types a bare name, which reads a field at the top of the event.
func (t *typer) topField(name string, at span, scope Scope) value {
	isRefused := t.refuseForgottenSign(name, at, scope) || t.refuseMisspeltParameter(name, at, scope)
	if isRefused {
		return invalid(at)
	}
	path := model.Path{{Key: name}}
	isKnown := scope.Event.Knows(name) || scope.Event == types.Unknown
	literal := foreignLiterals[name]
	if literal != "" && !isKnown {
		mistake := t.errorf(diag.UnknownField, at, "%s would be read as a field", name)
		t.advise(mistake, advice{changes: t.replace(at, literal), more: "write " + literal + "\nfor a field of that name, write this." + name})
		return invalid(at)
	}
	typ, mistake := t.read(scope.Event, "the event", path[0], func() diag.Pos { return t.pos(at) })
	nearest, isNear := NearestField(scope.Event, name)
	switch {
	case mistake == nil || scope.Event.Get(path).Gone.Removed:
	case isNear:
		t.advise(mistake, advice{changes: t.correct(at, name, nearest, fieldSpelling(nearest)), more: mistake.Help})
	default:
		mistake.Help = strings.TrimPrefix(mistake.Help+"\nto mean the text, put it in quotes: "+quote(name), "\n")
	}
	return value{node: model.Field{Root: model.Event, Path: path}, typ: typ, at: at, isUndeclared: !isKnown && mistake == nil}
}

// pointer types #, the element in a predicate.
func (t *typer) pointer(node *ast.PointerNode, scope Scope) value {
	at := t.span(node.Location())
	if node.Name != "" {
		t.errorf(diag.Syntax, t.withNext(at), "there is no #%s", node.Name).Help =
			"# is the element; for a field of it, write #." + node.Name
		return invalid(at)
	}
	if scope.element == nil {
		return invalid(at)
	}
	return value{node: model.Field{Root: model.Element}, typ: scope.element, at: at}
}

// member types a.b and a[b].
func (t *typer) member(node *ast.MemberNode, scope Scope) value {
	of := t.visit(node.Node, scope)
	key := t.visit(node.Property, scope)
	result := value{node: model.Member{Of: of.node, Key: key.node}, at: of.at.to(key.at)}
	segment, isConstant := segmentOf(key)
	if !isConstant {
		t.refuseBracketedField(of)
		result.typ = types.Unknown
		fits := t.expect(of, model.List|model.Record, "[…]") && t.expect(key, model.String|model.Int, "[…]")
		if fits && of.typ != types.Unknown && key.typ != types.Unknown {
			result.typ = of.typ.AnyMember()
		}
		return result
	}
	if field, ok := of.node.(model.Field); ok {
		result.node = model.Field{Root: field.Root, Path: append(slices.Clip(field.Path), segment)}
	}
	if segment.Kind == model.Index && of.typ.Kinds&notNull == model.Record {
		// A record's keys are text, and a number finds the one that spells it.
		segment = model.Segment{Key: strconv.Itoa(segment.Index)}
		result.node = model.Member{Of: of.node, Key: model.Const{JSON: types.Quote(segment.Key)}}
	}
	var mistake *diag.Diagnostic
	result.typ, mistake = t.read(of.typ, t.Value[of.at.start:of.at.end], segment, func() diag.Pos { return t.pos(key.at) })
	nearest, isNear := NearestField(of.typ, segment.Key)
	if mistake != nil && isNear {
		spelling := nearest
		if t.text(key.at) != segment.Key {
			spelling = quote(nearest)
		}
		t.advise(mistake, advice{changes: t.correct(key.at, segment.Key, nearest, spelling), more: mistake.Help})
	}
	return result
}

func segmentOf(key value) (model.Segment, bool) {
	if text, ok := key.constantText(); ok {
		return model.Segment{Key: text}, true
	}
	literal, _ := key.constant()
	index, err := strconv.Atoi(literal)
	return model.Segment{Kind: model.Index, Index: index}, err == nil
}

// read gives the type of one segment of a parent, which messages call name. It also gives the mistake,
// if it reported one.
func (c Checker) read(parent *types.Type, name string, segment model.Segment, pos func() diag.Pos) (*types.Type, *diag.Diagnostic) {
	if segment.Kind != model.Key {
		if parent.Excludes(model.List) {
			mistake := c.Diags.Errorf(diag.TypeMismatch, pos(), "%s is %s, which has no elements", name, types.Describe(parent.Kinds))
			if parent.May(model.String) {
				mistake.Help = "for part of a string, write slice(s, start, end)"
			}
			return types.Unknown, mistake
		}
		return parent.Element().OrNull(), nil
	}
	if parent.Excludes(model.Record) {
		mistake := c.Diags.Errorf(diag.UnknownField, pos(), "%s is %s, so it has no field %q", name, types.Describe(parent.Kinds), segment.Key)
		dot := strings.LastIndexByte(name, '.')
		switch {
		case dot > 0 && parent.May(model.List) && parent.May(model.String) && parent.May(model.Bool):
			// So broad a type is that of a map's entries, such as OpenTelemetry's attributes.
			mistake.Help = fmt.Sprintf("for a key with dots, write %s['%s.%s']", name[:dot], name[dot+1:], segment.Key)
		case parent.May(model.List):
			mistake.Help = fmt.Sprintf("pick an element, as in %[1]s[0].%[2]s, or test them all with any(%[1]s, #.%[2]s == …)", name, segment.Key)
		case parent.May(model.String):
			mistake.Help = fmt.Sprintf("if it holds JSON, write parse_json(%s).%s", name, segment.Key)
		}
		return types.Unknown, mistake
	}
	field := parent.Field(segment.Key)
	if field.Gone == nil {
		return field, nil
	}
	mistake := c.Diags.Errorf(diag.UnknownField, pos(), "field %q cannot be here: %s", segment.Key, field.Gone.Reason)
	because(mistake, field.Gone)
	mistake.Help = fieldHelp(parent, segment.Key, field.Gone)
	return types.Unknown, mistake
}

// NearestField gives the field that a key which cannot be there is most likely a misspelling of.
func NearestField(parent *types.Type, key string) (string, bool) {
	cause := parent.Field(key).Gone
	switch {
	case cause == nil || cause.Removed:
		return "", false
	case parent.LowerKeys:
		return strings.ToLower(key), true
	}
	return diag.Nearest(key, parent.Names())
}

func fieldHelp(parent *types.Type, key string, cause *types.Cause) string {
	nearest, isNear := NearestField(parent, key)
	names := parent.Names()
	switch {
	case cause.Removed:
		return "read it before that step, or keep it there"
	case isNear:
		return fmt.Sprintf("did you mean %q?", nearest)
	case names == nil:
		return ""
	}
	return "the fields are " + types.ShowValues(names, ", ")
}

// because adds the note of a cause to a mistake, if the cause has a place in the spec.
func because(mistake *diag.Diagnostic, cause *types.Cause) {
	if cause.Note.Pos.Line > 0 {
		mistake.Notes = append(mistake.Notes, cause.Note)
	}
}
