package trace

import (
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
	"github.com/pipec-dev/pipec/runtime/lex"
)

// Change is a field that differs between two events. Old and New are JSON, or empty where it is absent.
type Change struct{ Field, Old, New string }

// Changes gives what the step before has done to the event: first the fields that it has set, and then those that it
// has removed. They are empty for the first step of a record or a summary.
func (v *Visit) Changes() []Change {
	if v.Previous == nil || v.Previous.Arrival != nil {
		return nil
	}
	_, isAlert := v.Previous.Step.(*model.Sigma)
	if isAlert {
		// An alert has the whole old event under "event". Only its rule is new.
		return differences(model.Path{{Key: "rule"}}, "", lex.Member(v.Event, "rule"))
	}
	changes := differences(nil, v.Previous.Event, v.Event)
	if !strings.HasPrefix(v.Previous.Owner, "parsers.") {
		return changes
	}
	// Whatever a parser does to the source type is undone at its end.
	return slices.DeleteFunc(changes, func(change Change) bool { return change.Field == "source_type" })
}

// differences compares two values, given as JSON. It goes into records that both sides have, and into new ones, so that
// each new value is listed with its whole path.
func differences(path model.Path, before, after string) (changes []Change) {
	if before == after {
		return nil
	}
	isNewRecord := before == "" && isRecord(after) && after != "{}"
	areRecords := isRecord(before) && isRecord(after)
	if !isNewRecord && !areRecords {
		return []Change{{types.PathText(path), before, after}}
	}
	inside := func(key string) model.Path { return slices.Concat(path, model.Path{{Key: lex.KeyText(key)}}) }
	remaining := map[string]string{}
	for key, value := range lex.Members(before) {
		remaining[lex.KeyText(key)] = value
	}
	for key, value := range lex.Members(after) {
		changes = append(changes, differences(inside(key), remaining[lex.KeyText(key)], value)...)
		delete(remaining, lex.KeyText(key))
	}
	for key, value := range lex.Members(before) {
		if remaining[lex.KeyText(key)] != "" {
			changes = append(changes, differences(inside(key), value, "")...)
		}
	}
	return changes
}

func isRecord(json string) bool { return strings.HasPrefix(json, "{") }
