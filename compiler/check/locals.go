package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
)

func (t *typer) let(step *model.Let, s stream) stream {
	for _, binding := range step.Bindings {
		s.Scope = s.WithLocal(binding, t.Type(binding.Value, s.Scope))
		changes := []change{{root: model.Local, path: binding.Field().Path, value: binding.Value.Root}}
		s.derivations = s.derivations.after(changes)
		s = s.after(changes)
	}
	return s
}

// refuseLocalsAsPaths reports a step that names a local where it takes the path of a field.
func (t *typer) refuseLocalsAsPaths(step model.Step, s stream) {
	for _, path := range pathsOf(step) {
		name, isLocal := leadingLocal(path.Source.Value, s)
		if isLocal {
			head := "$" + name
			t.errorf(diag.Syntax, path.Source.Pos, "%s takes the path of a field here, and %s is a local", model.Operator(step), head).Help = fmt.Sprintf(
				"a local is no part of the event: change it with another let, or copy it into a field with {set: {%s: %q}}", name, head)
		}
	}
}

// refuseLocalsAsConstants reports `a: value: "$x"`. That sets a to the text "$x", where the field a.value was meant.
func (t *typer) refuseLocalsAsConstants(step model.Step, s stream) {
	for _, assignment := range assignmentsOf(step) {
		text, _ := model.TextOf(assignment.Value.Root)
		_, isLocal := leadingLocal(text, s)
		isExpression := strings.ContainsAny(assignment.Value.Source.Value, "'`") // a shared step may have been typed before
		if isLocal && !isExpression {
			target := assignment.Target.Source
			t.errorf(diag.Schema, target.Pos, "a struct with only value is a constant, so this gives %s the text %q", target.Value, text).Help =
				fmt.Sprintf("for a field called value, write %q: %q\nfor that text, write %q", target.Value+".value", text, "'"+text+"'")
		}
	}
}

// leadingLocal gives the name of the local that a path starts with.
func leadingLocal(path string, s stream) (name string, isLocal bool) {
	head, _, _ := strings.Cut(strings.ReplaceAll(path, "[", "."), ".")
	name, hasSign := strings.CutPrefix(head, "$")
	return name, hasSign && s.HasLocal(name)
}

// pathsOf gives the paths that a step names outside its expressions.
func pathsOf(step model.Step) (paths []model.FieldPath) {
	switch step := step.(type) {
	case *model.Select:
		paths = slices.Clone(step.Paths)
	case *model.Drop:
		return step.Paths
	case *model.Redact:
		return step.Fields
	case *model.Unroll:
		return []model.FieldPath{step.Path}
	case *model.Summarize:
		return step.By
	case *model.Rename:
		for _, move := range step.Moves {
			paths = append(paths, move.From, move.To)
		}
	}
	for _, assignment := range assignmentsOf(step) {
		paths = append(paths, assignment.Target)
	}
	return paths
}

// hasBrokenSteps reports whether the loader has left out a part of any parser or pipeline.
func (c *checker) hasBrokenSteps() bool {
	return slices.ContainsFunc(c.spec.Parsers, func(parser *model.Parser) bool { return parser.Broken }) ||
		slices.ContainsFunc(c.spec.Pipelines, func(pipeline *model.Pipeline) bool { return pipeline.Broken })
}

// reportUnreadLocals warns of locals that nothing reads. It is silent while the spec has errors, since a faulty
// expression may have been meant to read one.
func (c *checker) reportUnreadLocals() {
	if c.Diags.HasErrors() || c.hasBrokenSteps() {
		return
	}
	for _, step := range c.spec.AllSteps() {
		let, isLet := step.(*model.Let)
		if !isLet {
			continue
		}
		for _, binding := range let.Bindings {
			if !c.Uses.ReadsLocal(binding) {
				c.unused(binding.Name.Pos, "nothing reads $%s", binding.Name.Value).Help =
					"a local is no part of the event, and ends with its branch: to keep the value, write set; or remove it"
			}
		}
	}
}
