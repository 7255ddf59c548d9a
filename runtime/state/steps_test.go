package state_test

import (
	"testing"

	"github.com/pipec-dev/pipec/runtime/state"
)

func TestAStepOwnsOnlyItsOwnFiles(t *testing.T) {
	step := func(way string, twin int) state.StepID {
		return state.StepID{Definitions: []string{"now", "before"}, Way: way, Twin: twin}
	}
	for name, c := range map[string]struct {
		file  string
		id    state.StepID
		isOwn bool
	}{
		"twins that have changed places": {step("a", 1).Name(), step("a", 2), true},
		"the other twin":                 {step("a", 1).Name(), step("b", 1), false},
		"a twin that was removed":        {step("a", 1).Name(), step("b", 0), false},
		"a step that gained a twin":      {step("a", 0).Name(), step("a", 2), true},
		"the twin that it gained":        {step("a", 0).Name(), step("b", 1), false},
		"a lone step on another way":     {step("a", 0).Name(), step("b", 0), true},
		"a renamed pipeline":             {"before_a", step("a", 0), true},
		"another definition":             {"other_a", step("a", 0), false},
		"version 1":                      {"now", step("a", 0), true},
		"the second twin of version 1":   {"now2", step("a", 2), true},
		"the first twin of version 1":    {"now", step("a", 2), false},
	} {
		if c.id.Owns("folder/"+c.file+".keys") != c.isOwn {
			t.Errorf("%s: Owns(%q) is not %v", name, c.file, c.isOwn)
		}
	}
}
