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

// editBehindSigma checks an editing step that has been typed, and gives the type after it. reported is the number of
// diagnostics that there were before the step.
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
		if !isCovered(meant, hidden) {
			t.reportFieldInAlert(field, types.PathText(meant), before, reported)
		}
	}
	return after.WithAlerts(before.Alerts)
}

// pathInAlert gives the path that a field of the original event has in an alert: under event, and also under unmapped if
// there is an ocsf step before or after the sigma step. A path that is already right for the alert is returned unchanged.
func pathInAlert(path model.Path, alert *types.Type) model.Path {
	if path == nil {
		return nil
	}
	inUnmapped := movedTagPath[:1]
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

// reportFieldInAlert reports a step that names a field by its path before the sigma step. meant is its path now.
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
	mistake.Fix = dottedPathFix(field, meant)
}
