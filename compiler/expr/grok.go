package expr

import (
	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/function"
	"github.com/pipec-dev/pipec/compiler/grok"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// CheckPatterns reports the mistakes in the spec's own grok patterns, whether they are used or not.
func (c Checker) CheckPatterns() { grok.Check(c.Patterns, c.Diags) }

// grok types a call of parse_grok. In the result, one constant stands for all its patterns.
func (t *typer) grok(row function.Function, args []value, at span) value {
	t.argument(row, row.Params[0], args[0])
	var texts []model.Text
	for _, arg := range args[1:] {
		text, isText := arg.constantText()
		if !isText {
			t.errorf(diag.TypeMismatch, arg.at, "a pattern of parse_grok must be a constant string").Help = "write it in backticks: `%{IP:src} %{WORD:verb}`"
			return invalid(at)
		}
		texts = append(texts, t.literalText(text, arg.at))
		at = at.to(arg.at)
	}
	parser := grok.Compile(texts, t.Patterns, t.Diags)
	if parser == nil {
		return invalid(at)
	}
	if parser.Fields == nil {
		t.errorf(diag.TypeMismatch, args[1].at, "the pattern has no capture, so parse_grok gives no fields").Help = "name what to keep: `%{IP:src}`"
		return invalid(at)
	}
	cause := &types.Cause{Reason: "the patterns of parse_grok have no such capture", Note: diag.Note{Pos: texts[0].Pos, Message: "the pattern is here"}}
	record := types.Closed(cause)
	for _, field := range parser.Fields {
		typ := types.Of(field.Kinds)
		if field.Repeats {
			typ = types.Union(typ, types.ListOf(typ))
		}
		record = withCapture(record, field.Path, typ, cause)
	}
	return value{node: model.Call{Name: row.Name, Args: []model.Node{args[0].node, parser.Node()}}, typ: record.OrNull(), at: at}
}

// withCapture adds a field that may be absent, as may each record around it.
func withCapture(record *types.Type, path []string, typ *types.Type, cause *types.Cause) *types.Type {
	if len(path) > 1 {
		inner := types.Closed(cause)
		if record.Knows(path[0]) {
			inner = record.Field(path[0]).Only(model.Record)
		}
		typ = withCapture(inner, path[1:], typ, cause)
	}
	return record.With(path[0], typ.OrNull())
}

// literalText gives a constant with the place of each byte, if it is written between quotes without escapes.
func (t *typer) literalText(text string, at span) model.Text {
	if at.end <= len(t.Value) && at.end-at.start == len(text)+2 && t.Value[at.start+1:at.end-1] == text {
		return t.Part(at.start+1, at.end-1)
	}
	return model.Text{Value: text, Pos: t.pos(at)}
}
