package function_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/compiler/function"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

func TestEachRowIsConsistent(t *testing.T) {
	seen := map[string]bool{}
	for _, row := range function.All() {
		if seen[row.Name] {
			t.Errorf("%s is in the table twice", row.Name)
		}
		seen[row.Name] = true
		isRequired := func(param function.Param) bool { return !param.Optional }
		if slices.ContainsFunc(row.Params[row.Required():], isRequired) {
			t.Errorf("%s has a required parameter after an optional one", row.Signature())
		}
		if row.Type != nil && row.Type.Kinds != row.Result&^model.Null {
			t.Errorf("%s has the type %s, which is not of the kinds in its Result", row.Name, row.Type)
		}
		if row.Type != nil {
			requireDeclared(t, row)
		}
	}
}

// requireDeclared checks that a row's Type allows every field of its example's result.
func requireDeclared(t *testing.T, row function.Function) {
	t.Helper()
	for name, given := range types.Constant(row.Gives).Fields() {
		if !row.Type.Field(name).May(given.Kinds) {
			t.Errorf("the example of %s gives %s: %s, which its type lacks", row.Name, name, given)
		}
	}
}

func TestACallWithNamesRunsAsAnotherRow(t *testing.T) {
	row, _ := function.Lookup("parse_csv")
	if row.RunsAs(2) != row.Name {
		t.Errorf("without names, it runs as %s", row.RunsAs(2))
	}
	variant, isKnown := function.Lookup(row.RunsAs(3))
	if !isKnown || !strings.Contains(variant.Name, "names") {
		t.Errorf("with names, it runs as %q", row.RunsAs(3))
	}
}
