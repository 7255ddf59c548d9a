package check

import (
	"fmt"
	"slices"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/ocsf"
	"github.com/pipec-dev/pipec/compiler/types"
)

// This file checks the steps that edit events which an ocsf step has made.

const unmapped = "unmapped"

// movedTagPath is where an ocsf step puts the source type.
var movedTagPath = model.Path{{Key: unmapped}, {Key: sourceTypeKey}}

// editedFields gives the fields that a step takes away or masks, and those to which it gives a value.
func editedFields(step model.Step) (hidden, written []model.FieldPath) {
	switch step := step.(type) {
	case *model.Drop:
		hidden = step.Paths
	case *model.Redact:
		hidden = step.Fields
	case *model.Rename:
		for _, move := range step.Moves {
			hidden = append(hidden, move.From)
			written = append(written, move.To)
		}
	case *model.Set:
		for _, field := range step.Fields {
			if field.Value.Root == (model.Const{JSON: "null"}) {
				hidden = append(hidden, field.Target)
			} else {
				written = append(written, field.Target)
			}
		}
	}
	return hidden, written
}

// mayBeOCSF reports whether events that an ocsf step has made can reach this place, given the filters since that step.
func mayBeOCSF(event *types.Type) bool {
	if event.OCSF == nil || event.MovedTag {
		return event.OCSF != nil
	}
	isFilteredOut := func(key string) bool {
		here, made := event.Field(key), event.OCSF.Field(key)
		return here.Gone == nil && made.Gone == nil && !made.MayBeNull() && !here.Overlaps(made)
	}
	return !isFilteredOut(sourceTypeKey) && !isFilteredOut("class_uid")
}

// editBehindOCSF checks an editing step that has been typed, and gives the type after it. reported is the number of
// diagnostics that there were before the step.
func (t *typer) editBehindOCSF(step model.Step, before, after *types.Type, reported int) *types.Type {
	isBehind := mayBeOCSF(before)
	placed, hasPlace := step.(interface{ PlaceTag(model.TagPlace) })
	if hasPlace {
		placed.PlaceTag(model.TagPlace{MayBeMoved: isBehind, IsMoved: before.MovedTag, IsFixed: t.pipeline == nil})
	}
	_, isSigma := step.(*model.Sigma)
	if !isBehind || isSigma {
		return after
	}
	_, isMerge := step.(*model.Merge)
	if isMerge {
		return withKeptTag(after).WithOCSF(before.OCSF, spoiledBy(step, step.Position(), "the fields that it merges"))
	}
	hidden, written := editedFields(step)
	for _, field := range hidden {
		t.refuseMissedField(field, hidden, before, reported)
	}
	_, isRedact := step.(*model.Redact)
	if isRedact {
		return after
	}
	for _, field := range slices.Concat(hidden, written) {
		switch {
		case field.Path == nil || after.OCSF == nil:
		case slices.Equal(field.Path, movedTagPath[:1]):
			after = withKeptTag(after)
		case slices.Equal(field.Path, movedTagPath):
			after = t.editMovedTag(field, after)
		case after.Spoiled == nil && mayBreakOCSF(field.Path, before, after):
			after = after.WithOCSF(after.OCSF, spoiledBy(step, field.Source.Pos, field.Source.Value))
		}
	}
	return after
}

// withKeptTag gives the type of events whose source type is put back after a change to all of unmapped.
func withKeptTag(event *types.Type) *types.Type {
	if event.Field(sourceTypeKey).Gone != nil {
		return event
	}
	kept := event.Set(movedTagPath, event.Field(sourceTypeKey), &types.Cause{Reason: "only the source type is left in unmapped"})
	return event.With(unmapped, types.Union(event.Field(unmapped), kept.Field(unmapped)))
}

// editMovedTag follows a change to the source type under its path in unmapped.
func (t *typer) editMovedTag(field model.FieldPath, after *types.Type) *types.Type {
	t.refuseTag(model.FieldPath{Source: field.Source, Path: movedTagPath[1:]})
	if after.MovedTag {
		return after.With(sourceTypeKey, after.Get(movedTagPath))
	}
	return after.With(sourceTypeKey, types.Union(after.Field(sourceTypeKey), after.Get(movedTagPath)))
}

// refuseMissedField reports a field that a step is to hide, but that OCSF events can have only in unmapped.
func (t *typer) refuseMissedField(field model.FieldPath, all []model.FieldPath, before *types.Type, reported int) {
	if field.Path == nil || field.Path[0].Key == unmapped || field.Path[0].Key == sourceTypeKey || before.OCSF.Get(field.Path).Gone == nil {
		return
	}
	moved := slices.Concat(movedTagPath[:1], field.Path)
	if isCovered(moved, all) || before.Get(moved).Gone != nil {
		return
	}
	fixed := unmapped + "." + field.Source.Value
	cause := before.OCSF.Get(field.Path).Gone
	if !before.MovedTag && before.Get(field.Path).Gone == nil {
		warning := t.warnf(diag.UnknownField, field.Source.Pos, "this misses the OCSF events here, which can have %s only in unmapped", field.Source.Value)
		warning.Help = fmt.Sprintf("name %q too", fixed)
		warning.Notes = []diag.Note{cause.Note}
		return
	}
	t.withdrawUnknown(field, reported)
	mistake := t.errorf(diag.UnknownField, field.Source.Pos, "behind the ocsf step, %s can be only in unmapped", field.Source.Value)
	mistake.Help = fmt.Sprintf("write %q, or move this step before the ocsf step", fixed)
	mistake.Notes = []diag.Note{cause.Note}
	mistake.Fix = dottedPathFix(field, fixed)
}

// dottedPathFix puts a path with dots in place of a field. It gives nil for a CUE key without quotes, which cannot have a dot.
func dottedPathFix(field model.FieldPath, path string) diag.Fix {
	isUnquoted := field.Source.Pos.Length == len(field.Source.Value)
	if isUnquoted {
		return nil
	}
	return field.Source.FixTo(path)
}

// isCovered reports whether one of the fields is the path, or a parent of it.
func isCovered(path model.Path, fields []model.FieldPath) bool {
	return slices.ContainsFunc(fields, func(field model.FieldPath) bool { return field.Path != nil && path.HasPrefix(field.Path) })
}

// withdrawUnknown removes a step's report that a field is unknown, so that a better one can take its place. reported is
// the number of diagnostics that there were before the step.
func (t *typer) withdrawUnknown(field model.FieldPath, reported int) {
	at := field.Source.Pos
	own := slices.DeleteFunc((*t.Diags)[reported:], func(d diag.Diagnostic) bool {
		return d.Code == diag.UnknownField && d.Pos.Line == at.Line && d.Pos.Column >= at.Column && d.Pos.Column <= at.Column+len(field.Source.Value)+1
	})
	*t.Diags = (*t.Diags)[:reported+len(own)]
}

// mayBreakOCSF reports whether an edit of a top-level attribute can make an event invalid.
func mayBreakOCSF(path model.Path, before, after *types.Type) bool {
	name := path[0].Key
	if name == unmapped || name == sourceTypeKey {
		return false
	}
	return slices.ContainsFunc(ocsf.ClassesOf(before.OCSF.Field("class_uid")), func(class *ocsf.Record) bool {
		if len(path) > 1 {
			return before.OCSF.Field(name).Gone != nil && after.OCSF.Field(name).Gone == nil
		}
		return ocsf.MayBreak(class, name, after.Field(name))
	})
}

// spoiledBy describes an edit after which events may no longer be valid OCSF.
func spoiledBy(step model.Step, pos diag.Pos, what string) *types.Cause {
	return &types.Cause{Reason: fmt.Sprintf("a %s step changes %s", model.Operator(step), what), Note: diag.Note{Pos: pos, Message: "the change is here"}}
}

// warnOfSpoiled reports events that go to a sink after an edit that no ocsf step has checked.
func (t *typer) warnOfSpoiled(step model.Step, event *types.Type) {
	if event.Spoiled == nil || !mayBeOCSF(event) {
		return
	}
	class := "CLASS"
	classes := ocsf.ClassesOf(event.OCSF.Field("class_uid"))
	if len(classes) == 1 {
		class = classes[0].Name
	}
	warning := t.warnf(diag.Schema, step.Position(), "these events may not be valid OCSF: behind the ocsf step, %s", event.Spoiled.Reason)
	warning.Help = fmt.Sprintf("make the change in the map, or add {ocsf: %q} after it, which checks the event and renews its captions\n"+
		"a field of your own belongs in unmapped; to leave OCSF, use select or replace", class)
	warning.Notes = []diag.Note{event.Spoiled.Note}
}
