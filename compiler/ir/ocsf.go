package ir

import (
	"slices"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// Mapping is the plan of an ocsf step. Constants and plain copies are only data in it, and take no statements.
type Mapping struct {
	Step       *model.OCSF
	Attributes []Mapped
	// TimeOrNow says that the map has `time: "x ?? now()"`. The step is given only x, so that it can report the fallback.
	TimeOrNow bool
}

// Mapped is an attribute of a Mapping. Its value is a Constant, or the field From, or else comes from a Give statement.
type Mapped struct {
	model.KnownAttribute
	From model.Path
}

type (
	// Give sets an attribute to Value, or leaves the attribute out if evaluating that fails. If From is set in place of
	// Value, the attribute takes that field of the draft.
	Give struct {
		Mapping   *Mapping
		Attribute int
		Value     model.Node
		From      model.Path
	}

	// Map writes the draft as an OCSF event, and so is a Write too. It can fail.
	Map struct {
		Mapping *Mapping
		Tag     model.Node
	}
)

func (*Give) statement() {}
func (*Map) statement()  {}

// tagPath is the field with the event's source type, which this package calls its tag.
var tagPath = model.Path{{Key: "source_type"}}

func (b *builder) ocsf(step *model.OCSF) {
	b.heading(step.Pos, "ocsf "+step.Class.Value)
	mapping := &Mapping{Step: step}
	for i, entry := range step.Map {
		attribute := Mapped{From: takenPath(entry.Value.Root)}
		attribute.Path = entry.Target.Path
		literal, isConstant := entry.Value.Root.(model.Const)
		attribute.Constant = literal.JSON
		mapping.Attributes = append(mapping.Attributes, attribute)
		if !isConstant && attribute.From == nil {
			given, isTimeOrNow := withoutTimeFallback(entry)
			mapping.TimeOrNow = mapping.TimeOrNow || isTimeOrNow
			b.add(giving(Give{Mapping: mapping, Attribute: i}, given)...)
		}
	}
	known := step.Known
	if !step.HasMap && known == nil {
		known = []model.KnownAttribute{{Path: model.Path{{Key: "metadata"}}}, {Path: unmappedPath}, {Path: model.Path{{Key: "activity_id"}}}}
	}
	for _, path := range step.Claims {
		known = append(slices.Clip(known), model.KnownAttribute{Path: path})
	}
	for _, each := range known {
		attribute := Mapped{KnownAttribute: each}
		if each.Constant == "" {
			attribute.From = each.Path
		}
		mapping.Attributes = append(mapping.Attributes, attribute)
	}
	var tag model.Node = model.Field{Path: tagPath}
	if step.SourceType != "" {
		tag = model.Const{JSON: types.Quote(step.SourceType)}
	}
	b.add(&Map{Mapping: mapping, Tag: tag}, &Check{Pos: step.Pos, Step: "ocsf " + step.Class.Value, Via: step.Via})
}

// withoutTimeFallback gives the x of the entry `time: "x ?? now()"`, and the whole value of any other entry.
func withoutTimeFallback(entry model.Assignment) (given model.Node, isTimeOrNow bool) {
	either, _ := entry.Value.Root.(model.Binary)
	fallback, _ := either.Right.(model.Call)
	if either.Op == "??" && fallback.Name == "now" && slices.Equal(entry.Target.Path, model.Path{{Key: "time"}}) {
		return either.Left, true
	}
	return entry.Value.Root, false
}

// takenPath gives the path of an operand that is a plain read of a field, or else nil. The ocsf step takes such a
// field: it moves to the attribute, and does not stay in unmapped. An element of a list is never taken, since the
// others would shift.
func takenPath(node model.Node) model.Path {
	keys, _ := readOf(node)
	if len(keys) == 0 || len(keys) < len(node.(model.Field).Path) || slices.Equal(keys, tagPath) {
		return nil
	}
	return keys
}

// mayTake reports whether an operand is a field that would be taken, or a ?: or ?? that may choose one.
func mayTake(node model.Node) bool {
	switch node := node.(type) {
	case model.Conditional:
		return mayTake(node.Then) || mayTake(node.Else)
	case model.Binary:
		return node.Op == "??" && (mayTake(node.Left) || mayTake(node.Right))
	}
	return takenPath(node) != nil
}

// giving gives the statements that set an attribute to an operand's value. A ?: or ?? that may choose a field becomes
// an If, so that the step knows which field it has taken.
func giving(to Give, node model.Node) Block {
	to.From = takenPath(node)
	if to.From != nil {
		return Block{&to}
	}
	if !mayTake(node) {
		to.Value = node
		return Block{&to}
	}
	choice, isConditional := node.(model.Conditional)
	if !isConditional {
		return givingFirst(to, node.(model.Binary))
	}
	then, otherwise := giving(to, choice.Then), giving(to, choice.Else)
	if !canFail(choice.If) {
		return Block{&If{Test: choice.If, Then: then, Else: otherwise}}
	}
	// If the test fails, neither side is chosen, and the attribute is null.
	yes, no := model.Const{JSON: "true"}, model.Const{JSON: "false"}
	answer := &Let{&Local{Words: []string{"answer"}}, orNull(model.Conditional{If: choice.If, Then: yes, Else: no})}
	is := func(literal model.Const) model.Node {
		return model.Binary{Op: "==", Left: Ref{Local: answer.Local}, Right: literal}
	}
	return Block{answer, &If{Test: is(yes), Then: then, Else: Block{&If{Test: is(no), Then: otherwise, Else: giving(to, null)}}}}
}

// givingFirst is giving for ??.
func givingFirst(to Give, either model.Binary) Block {
	inner, isChain := either.Left.(model.Binary)
	if isChain && inner.Op == "??" {
		inner.Right = model.Binary{Op: "??", Left: inner.Right, Right: either.Right}
		return givingFirst(to, inner)
	}
	if mayTake(either.Left) {
		return Block{&If{Test: isPresent(orNull(either.Left)), Then: giving(to, either.Left), Else: giving(to, either.Right)}}
	}
	first := &Let{&Local{Words: []string{"first"}}, orNull(either.Left)}
	value := Ref{Local: first.Local}
	return Block{first, &If{Test: isPresent(value), Then: giving(to, value), Else: giving(to, either.Right)}}
}

// orNull gives `node ?? null` for a node that can fail, and any other node as it is.
func orNull(node model.Node) model.Node {
	if !canFail(node) {
		return node
	}
	return model.Binary{Op: "??", Left: node, Right: null}
}

// followTag makes a read of source_type fall back to unmapped.source_type, where an ocsf step puts it.
func followTag(node model.Node) model.Node {
	field, _ := node.(model.Field)
	if field.Root != model.Event || !slices.Equal(field.Path, tagPath) {
		return node
	}
	return model.Binary{Op: "??", Left: field, Right: model.Field{Path: movedTagPath}}
}
