package expr_test

import (
	"testing"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/expr"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// The messages and fixes for faulty expressions are tested on whole specs, in compiler/check/testdata.

var event = types.OpenRecord.
	With("n", types.Of(model.Int)).
	With("s", types.Of(model.String|model.Null)).
	With("tags", types.ListOf(types.Of(model.String)))

func check(t *testing.T, text string, zones *expr.Zones) (model.Node, *types.Type) {
	t.Helper()
	var diags diag.List
	e := &model.Expr{Source: model.Text{Value: text}}
	typ := expr.Checker{Diags: &diags}.Type(e, expr.Scope{Event: event, Meta: types.Any, Raw: types.Any, Zones: zones})
	if len(diags) > 0 {
		t.Fatalf("%s: %s", text, diags[0].Message)
	}
	return e.Root, typ
}

func TestResultTypes(t *testing.T) {
	for text, want := range map[string]string{
		"n + 1":                          "int",
		"n / 2":                          "number",
		"lower(s)":                       "string | null",
		"s == null ? 'none' : lower(s)":  "string",
		"abs(n)":                         "int",
		"unique(tags)":                   "[...string]",
		"map(tags, len(#))":              "[...int]",
		"concat(tags, [n])":              "[...int | string]",
		"parse_url('a').port":            "int | null",
		"parse_regex('a', `(?P<x>a)`)":   "{x?: string} | null",
		"parse_csv('a', ',', ['x', ''])": "{x?: string}",
	} {
		_, typ := check(t, text, nil)
		if typ.String() != want {
			t.Errorf("%s is %s, want %s", text, typ, want)
		}
	}
}

func TestSpellingsOfOneExpressionGiveOneNode(t *testing.T) {
	for text, other := range map[string]string{
		`this["s"].lower()`: "lower(s)",
		"!(n > 1) && true":  "not (n > 1) and true",
		"tags[1:]":          "slice(tags, 1)",
	} {
		a, _ := check(t, text, nil)
		b, _ := check(t, other, nil)
		if expr.Canonical(a) != expr.Canonical(b) {
			t.Errorf("%s is %s, but %s is %s", text, expr.Canonical(a), other, expr.Canonical(b))
		}
	}
}

func TestAZoneCostsNothingWhereNoLocalTimeCanBe(t *testing.T) {
	for text, needsZone := range map[string]bool{
		"s < '2026-07-01T00:00:00Z'": true,
		"s < other":                  true,
		"s < '2026-07-01'":           false,
		"other < 5":                  false,
		"other < n":                  false,
		"now() < now()":              false,
	} {
		plain, _ := check(t, text, nil)
		zoned, _ := check(t, text, expr.ZoneOf("in", "Europe/Berlin"))
		if needsZone != (expr.Canonical(plain) != expr.Canonical(zoned)) {
			t.Errorf("%s becomes %s", text, expr.Canonical(zoned))
		}
	}
}
