package check

import (
	"fmt"
	"slices"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// This file checks the steps that edit alerts, so that none misses a field which it is meant to hide.

var (
	alertKeys   = []string{"rule", matchedEvent, sourceTypeKey}
	matchedPath = model.Path{{Key: matchedEvent}}
)

// editBehindSigma checks a step that has been typed, and gives the type after it. The step's own diagnostics start at reported.
func (t *typer) editBehindSigma(step model.Step, before, after *types.Type, reported int) *types.Type {
	if before.Alerts == nil {
		return after
	}
	hidden, _ := editedFields(step)
	for _, field := range hidden {
		meant := pathInAlert(field.Path, before)
		if slices.Equal(meant, field.Path) || before.Get(meant).Gone != nil {
			continue
		}
		isHiddenToo := slices.ContainsFunc(hidden, func(other model.FieldPath) bool { return other.Path != nil && meant.HasPrefix(other.Path) })
		if !isHiddenToo {
			t.reportFieldInAlert(field, types.PathText(meant), before, reported)
		}
	}
	return after.WithAlerts(before.Alerts)
}

// pathInAlert gives the place to which the steps have moved a field that was at some path. An ocsf step on either
// side of the sigma step moves it further. For a path that is right as it is, it gives that.
func pathInAlert(path model.Path, alert *types.Type) model.Path {
	if path == nil {
		return nil
	}
	inUnmapped := movedTag[:1]
	if alert.OCSF != nil && len(path) > 1 && path.HasPrefix(inUnmapped) && !isOwnKey(path[1].Key, alert.Field(unmapped)) {
		return slices.Concat(inUnmapped, matchedPath, path[1:])
	}
	matched := alert.Field(matchedEvent)
	if !matched.May(model.Record) {
		return path
	}
	if !isOwnKey(path[0].Key, alert) {
		path = slices.Concat(matchedPath, path)
	}
	if matched.OCSF != nil && path.HasPrefix(matchedPath) && matched.OCSF.Get(path[1:]).Gone != nil {
		return slices.Concat(matchedPath, inUnmapped, path[1:])
	}
	return path
}

// isOwnKey reports whether an alert has a key of its own, such as one that a later step has set.
func isOwnKey(key string, alert *types.Type) bool {
	return slices.Contains(alertKeys, key) || alert.Knows(key) && !alert.Field(matchedEvent).Knows(key)
}

// reportFieldInAlert reports a field whose path in an alert is another.
func (t *typer) reportFieldInAlert(field model.FieldPath, meant string, event *types.Type, reported int) {
	at, notes := field.Source.Pos, []diag.Note{event.Alerts.Note}
	if event.Get(field.Path).Gone == nil {
		warning := t.warnf(diag.UnknownField, at, "this misses the alerts here, which have that field at %s", meant)
		warning.Help = fmt.Sprintf("name %q too", meant)
		warning.Notes = notes
		return
	}
	t.withdrawUnknown(field, reported)
	mistake := t.errorf(diag.UnknownField, at, "behind the sigma step, %s is at %s", field.Source.Value, meant)
	mistake.Help = fmt.Sprintf("write %q, or move this step before the sigma step, where it hides the field from the rules too", meant)
	mistake.Notes = notes
	if at.Length != len(field.Source.Value) { // a key without quotes cannot have a dot
		mistake.Fix = field.Source.FixTo(meant)
	}
}
