package expr

import (
	"slices"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/function"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// CheckFunctionNames checks the names of the spec's functions and of their parameters.
func (c Checker) CheckFunctionNames() {
	for _, f := range c.Functions {
		before := len(*c.Diags)
		row, isBuiltIn := function.Lookup(f.Name)
		if isBuiltIn {
			c.Diags.Errorf(diag.Schema, f.Pos, "%s is a built-in function", row.Signature()).Help = "choose another name"
		}
		c.checkName(model.Text{Value: f.Name, Pos: f.Pos}, "a function")
		for i, param := range f.Params {
			c.checkName(param, "a parameter")
			if slices.ContainsFunc(f.Params[:i], func(other model.Text) bool { return other.Value == param.Value }) {
				c.Diags.Errorf(diag.Schema, param.Pos, "%s has the parameter %q twice", f.Name, param.Value).Help = "give each a name of its own"
			}
		}
		f.Broken = f.Broken || len(*c.Diags) > before
	}
}

func (c Checker) checkName(name model.Text, what string) {
	isReserved := slices.Contains(keywords, name.Value) || slices.Contains([]string{"this", "null", "nil", "true", "false"}, name.Value)
	if isReserved || !types.IsName(name.Value) || name.Value[0] == '$' {
		c.Diags.Errorf(diag.Schema, name.Pos, "%q cannot be the name of %s", name.Value, what).Help =
			"use letters, digits and underscores, start with a letter, and avoid keywords"
	}
}

// CheckUncalledFunctions finds, in the bodies that no call has checked, the mistakes that do not depend on arguments.
func (c Checker) CheckUncalledFunctions() {
	for _, f := range c.Functions {
		if f.Broken || f.Body == nil || c.Uses.functions[f] {
			continue
		}
		var findings diag.List
		quiet := c
		quiet.Diags = &findings
		caller := &typer{Checker: quiet, calls: new(calls)}
		args := slices.Repeat([]value{invalid(span{})}, len(f.Params))
		unknown := Scope{Event: types.Unknown, Meta: types.Unknown, Raw: types.Unknown}
		caller.newInlining(f, args, unknown).typeBody(quiet, f.Body.Source)
		for _, finding := range findings {
			if finding.Code == diag.Syntax || finding.Code == diag.UnknownName || finding.Code == diag.Cycle {
				*c.Diags = append(*c.Diags, finding)
			}
		}
	}
}
