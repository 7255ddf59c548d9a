package check

import (
	"fmt"
	"slices"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
	"github.com/pipec-dev/pipec/runtime/selector"
)

// podFields are the driver's fields that a kubernetes source also puts into its events.
var podFields = []string{"namespace", "pod", "container", "node", "labels"}

// inputType gives the events that a source reads in a format.
func (c *checker) inputType(source *model.Source, format model.Text) *types.Type {
	if !source.ReadsPods() {
		return c.decodedType(source, format)
	}
	shape := *source.Driver.Fields
	shape.Fields = slices.DeleteFunc(slices.Clone(shape.Fields), func(field model.ShapeField) bool { return !slices.Contains(podFields, field.Name) })
	pod := types.FromShape(&shape, types.Missing(&types.Cause{
		Reason: "the kubernetes driver adds no such field; annotations are in $meta",
		Note:   diag.Note{Pos: source.Pos, Message: "the events come from this source"},
	}))
	return c.formatType(format).With("kubernetes", pod)
}

// checkPodSource reports a selector that cannot be read, and any format that would misread the runtime's files.
func (c *checker) checkPodSource(f *feed) {
	const unwrap = `the text of a line is the field message: for JSON, use the step {merge: "parse_json(message)"}`
	if f.Format.Value != "container" {
		mistake := c.errorf(diag.Schema, f.Format.Pos, "the source %q reads a container runtime's files, which are not in the format %q", f.Name, f.Format.Value)
		mistake.Help = "remove format; " + unwrap
	}
	for _, parser := range c.parsersOf(f) {
		if parser.Format != nil && parser.Format.Value != "container" {
			mistake := c.errorf(diag.Schema, parser.Format.Pos, "the parser %q would read a container runtime's files as %q", parser.Name, parser.Format.Value)
			mistake.Notes = append(mistake.Notes, diag.Note{Pos: f.Pos, Message: fmt.Sprintf("the source %q gives it pod logs", f.Name)})
			mistake.Help = "remove format; " + unwrap
		}
	}
	text, isLiteral := model.Lookup(f.Config, "selector").(model.ConfigString)
	_, err := selector.Parse(text.Value)
	if isLiteral && err != nil {
		c.errorf(diag.Schema, text.Pos, "in the selector, %v", err).Help = `write it as for kubectl: "app=web,tier notin (cache,db),!canary"`
	}
}

// checkStart reports a file source that would start at the end, and finish there.
func (c *checker) checkStart(source *model.Source) {
	start, _ := model.Lookup(source.Config, "start").(model.ConfigString)
	if source.Driver.Name == "file" && start.Value == "end" && model.Lookup(source.Config, "watch") == nil {
		c.errorf(diag.Schema, start.Pos, "the source %q would start at the end of its files and finish, with nothing read", source.Name).Help = `add watch: "10s"`
	}
}
