package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// edit types a step that changes events.
func (t *typer) edit(step model.Step, s stream) stream {
	switch step := step.(type) {
	case *model.Set:
		s.Event = t.assign(step.Fields, "set", s, s.Event, &types.Cause{Reason: "set made its parent, with other fields", Note: noteOn(step)})
	case *model.Select:
		s.Event = t.selectFields(step, s)
	case *model.Replace:
		s.Event = t.replace(step, s)
	case *model.Drop:
		s.Event = t.drop(step, s.Event)
	case *model.Rename:
		s.Event = t.rename(step, s.Event)
	case *model.Merge:
		s.Event = s.Event.Merge(t.Expect(step.Record, s.Scope, model.Record, "merge"))
	case *model.OCSF:
		s.Event = t.ocsfEvent(step, s)
	case *model.Sigma:
		s.Event = t.alert(step, s)
	case *model.Unroll:
		s.Event = t.unroll(step, s.Event)
	case *model.Redact:
		s = t.redact(step, s)
	}
	changes := changesOf(step)
	switch step.(type) {
	case *model.Replace, *model.OCSF, *model.Sigma:
		s.derivations = nil // the event is a new one
	default:
		s.derivations = s.derivations.after(changes).stillIn(s.Event)
	}
	return s.after(changes)
}

func noteOn(step model.Step) diag.Note {
	return diag.Note{Pos: step.Position(), Message: "the " + model.Operator(step) + " step is here"}
}

func notKept(step model.Step) *types.Cause {
	return &types.Cause{Reason: fmt.Sprintf("a %s step keeps only other fields", model.Operator(step)), Note: noteOn(step)}
}

func removed(step model.Step, path model.FieldPath) *types.Cause {
	return &types.Cause{
		Reason:  fmt.Sprintf("a %s step removed it", model.Operator(step)),
		Note:    diag.Note{Pos: path.Source.Pos, Message: "it is removed here"},
		Removed: true,
	}
}

// put is Type.Set, but gives Unknown for a path that has not parsed. It also updates the type of the OCSF events.
func put(event *types.Type, path model.Path, value *types.Type, created *types.Cause) *types.Type {
	if len(path) == 0 {
		return types.Unknown
	}
	if event.OCSF != nil {
		event = event.WithOCSF(event.OCSF.Set(path, value, created), event.Spoiled)
	}
	return event.Set(path, value, created)
}

// assign types the assignments of a step in the scope of s, and gives event with their targets set. created says why
// a parent that an assignment makes has no other fields.
func (t *typer) assign(fields []model.Assignment, operator string, s stream, event *types.Type, created *types.Cause) *types.Type {
	var targets []*model.FieldPath
	for i := range fields {
		field := &fields[i]
		t.Path(&field.Target, operator)
		if field.Target.Source.Value == "this" {
			t.refuseWholeEvent(field, operator)
		}
		targets = append(targets, &field.Target)
		event = put(event, field.Target.Path, t.Type(field.Value, s.Scope), created)
	}
	t.refuseOverlap(targets)
	return event
}

// refuseWholeEvent reports an assignment to this, which would make a field of that name.
func (t *typer) refuseWholeEvent(field *model.Assignment, operator string) {
	t.errorf(diag.BadPipeline, field.Target.Source.Pos, "%s cannot give the whole event a value", operator).Help = fmt.Sprintf(
		"write {replace: %q}, or merge to keep the other fields\nfor a field of that name, write \"this.this\"", field.Value.Source.Value)
	field.Target.Path = nil
}

func (t *typer) replace(step *model.Replace, s stream) *types.Type {
	record := t.Expect(step.Record, s.Scope, model.Record, "replace")
	if record.Kinds == model.Null {
		t.errorf(diag.TypeMismatch, step.Record.Source.Pos, "replace takes a record, but this is always null").Help = `for an empty event, write "{}"`
		return types.Unknown
	}
	return record.Only(model.Record)
}

// refuseOverlap reports two targets of one step of which one holds the other.
func (t *typer) refuseOverlap(targets []*model.FieldPath) {
	first := map[string]*model.FieldPath{}
	for _, target := range slices.Backward(targets) {
		first[types.PathText(target.Path)] = target
	}
	for _, target := range targets {
		for end := 1; end <= len(target.Path); end++ {
			other := first[types.PathText(target.Path[:end])]
			if other != nil && other != target {
				mistake := t.errorf(diag.Schema, target.Source.Pos, "this step writes both %s and %s", other.Source.Value, target.Source.Value)
				mistake.Help = "keep one, or use two steps"
				mistake.Notes = []diag.Note{{Pos: other.Source.Pos, Message: "the other is here"}}
				break
			}
		}
	}
}

// isInside reports whether inner leads to a part of outer. It is false for a path that has not parsed.
func isInside(inner, outer model.Path) bool {
	return outer != nil && len(inner) > len(outer) && inner.HasPrefix(outer)
}

func (t *typer) selectFields(step *model.Select, s stream) *types.Type {
	cause := notKept(step)
	event := t.assign(step.Fields, "select", s, types.Closed(cause), cause)
	for i := range step.Paths {
		path := &step.Paths[i]
		t.Path(path, "select", model.Every)
		t.refuseAlias(path, s.Event, "to select it under another name, write select: {%[2]s: %[1]q}")
		kept := t.Read(*path, s.Event)
		keys := path.Path.LeadingKeys()
		isInsideOther := slices.ContainsFunc(step.Paths, func(other model.FieldPath) bool {
			return len(other.Path) <= len(keys) && isInside(path.Path, other.Path)
		})
		if isInsideOther {
			continue
		}
		if len(keys) < len(path.Path) {
			kept = types.Of(s.Event.Get(keys).Kinds | model.Null)
		}
		event = put(event, keys, kept, cause)
	}
	return event
}

// sqlAlias matches "a as b", which SQL reads as the field a under the name b.
var sqlAlias = regexp.MustCompile(`^([^\s"']+) (?i:as) (\w+)$`)

// refuseAlias reports a path such as "a as b", unless the event is known to have a field of that very name. It leaves
// the path unparsed. advice is a format that takes the field and the alias.
func (t *typer) refuseAlias(path *model.FieldPath, event *types.Type, advice string) {
	parts := sqlAlias.FindStringSubmatch(path.Source.Value)
	if parts == nil || path.Path == nil || event.Knows(path.Source.Value) {
		return
	}
	last := path.Path[len(path.Path)-1].Key
	mistake := t.errorf(diag.Syntax, path.Source.Pos, "a path has no as, so this would be a field named %q", last)
	mistake.Help = fmt.Sprintf(advice, parts[1], parts[2]) + fmt.Sprintf("\nfor a field of that name, write %q", types.PathText(path.Path))
	path.Path = nil
}

func (t *typer) drop(step *model.Drop, before *types.Type) *types.Type {
	event := before
	for i := range step.Paths {
		path := &step.Paths[i]
		isValid := t.Path(path, "drop", model.Index, model.Every)
		if !isValid {
			continue
		}
		// Dropping what is not there is harmless, unless a typo leaves the field that was meant.
		reported := len(*t.Diags)
		t.Read(*path, before)
		if len(*t.Diags) > reported && !strings.HasPrefix((*t.Diags)[reported].Help, "did you mean") {
			*t.Diags = (*t.Diags)[:reported]
		}
		event = event.Remove(path.Path, removed(step, *path))
	}
	return event
}

func (t *typer) rename(step *model.Rename, before *types.Type) *types.Type {
	event := before
	moved := make([]*types.Type, len(step.Moves))
	var targets []*model.FieldPath
	for i := range step.Moves {
		move := &step.Moves[i]
		t.Path(&move.To, "rename")
		isValid := t.Path(&move.From, "rename")
		if isValid {
			event = event.Remove(move.From.Path, removed(step, move.From))
		}
		moved[i] = t.Read(move.From, before)
		targets = append(targets, &move.To)
	}
	t.refuseOverlap(targets)
	for i, move := range step.Moves {
		// A field that moves on its own does not move with its parent.
		for _, other := range step.Moves {
			if isInside(other.From.Path, move.From.Path) {
				moved[i] = moved[i].Remove(other.From.Path[len(move.From.Path):], removed(step, other.From))
			}
		}
		created := &types.Cause{Reason: "rename made its parent, with other fields", Note: noteOn(step)}
		event = put(event, move.To.Path, types.Overlay(moved[i], event.Get(move.To.Path)), created)
	}
	return event
}

func (t *typer) unroll(step *model.Unroll, event *types.Type) *types.Type {
	isValid := t.Path(&step.Path, "unroll")
	if !isValid {
		return types.Unknown
	}
	list := t.Read(step.Path, event)
	if list.Excludes(model.List) {
		t.errorf(diag.TypeMismatch, step.Path.Source.Pos, "unroll takes a list, but %s is %s", step.Path.Source.Value, types.Describe(list.Kinds)).Help =
			"make a list first, with set and split or parse_json"
	}
	// An empty list stays as it is.
	return event.Update(step.Path.Path, func(list *types.Type) *types.Type { return types.Union(list, list.Element()) })
}

func (t *typer) redact(step *model.Redact, s stream) stream {
	var patterns []*regexp.Regexp
	for _, text := range step.Patterns {
		pattern := t.Regex(text)
		if pattern != nil {
			patterns = append(patterns, pattern)
		}
	}
	rewrite := func(value *types.Type) *types.Type {
		return value.Redact(func(text string) bool {
			return slices.ContainsFunc(patterns, func(pattern *regexp.Regexp) bool { return pattern.MatchString(text) })
		})
	}
	s.Meta = rewrite(s.Meta)
	s.Raw = rewrite(s.Raw)
	if step.Fields == nil {
		s.Event = rewrite(s.Event)
	}
	for i := range step.Fields {
		field := &step.Fields[i]
		isValid := t.Path(field, "redact", model.Every)
		if isValid {
			t.Read(*field, s.Event)
			s.Event = s.Event.Update(field.Path.LeadingKeys(), rewrite).RedactNumbers(field.Path)
		}
	}
	return s
}
