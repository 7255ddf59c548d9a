package ocsf_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/ocsf"
	"github.com/pipec-dev/pipec/compiler/types"
)

// validEvent gives the type of events that have just what the class base_event requires.
func validEvent() *types.Type {
	closed := types.Closed(&types.Cause{})
	product := closed.With("name", types.Of(model.String))
	return closed.
		With("time", types.Of(model.Int)).
		With("activity_id", types.Constant("0")).
		With("severity_id", types.Constant("1")).
		With("metadata", closed.With("product", product))
}

func TestCompareFindsWhatCannotFitAClass(t *testing.T) {
	text := types.Of(model.String)
	for _, each := range []struct {
		name     string
		event    *types.Type
		converts bool
		// want is a part of the only message, or empty if there is none.
		want string
	}{
		{"a valid event", validEvent(), false, ""},
		{"a misspelt attribute", validEvent().With("mesage", text), false, `no attribute "mesage"`},
		{"a missing attribute", validEvent().With("time", types.Constant("null")), false, "needs the attribute time"},
		{"a value outside an enum", validEvent().With("severity_id", types.Constant("42")), false, "severity_id cannot be 42"},
		{"another class's id", validEvent().With("class_uid", types.Constant("4001")), false, "contradicts"},
		{"text for a number", validEvent().With("count", text), false, "count must be"},
		{"text for a number, in a map", validEvent().With("count", text), true, ""},
	} {
		var messages []string
		for _, mistake := range ocsf.Compare(each.event, ocsf.ClassOf("0"), each.converts) {
			messages = append(messages, mistake.Message)
		}
		isWanted := func(message string) bool { return strings.Contains(message, each.want) }
		if each.want == "" && messages != nil || each.want != "" && (len(messages) != 1 || !slices.ContainsFunc(messages, isWanted)) {
			t.Errorf("%s gives %q, want %q", each.name, messages, each.want)
		}
	}
}
