package ir

import (
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/sigmadata"
)

// Detect runs its body for each Sigma rule that the event matches, with the alert as the event. Nothing follows it.
type Detect struct {
	Step *model.Sigma
	// Tag is the source type, and Given has a value for each of the step's Fields.
	Tag   model.Node
	Given []model.Node
	Body  Block
}

func (*Detect) statement() {}

// detect adds a Detect that has no Body yet.
func (b *builder) detect(step *model.Sigma) *Detect {
	b.current = step
	b.heading(step.Pos, "sigma")
	detect := &Detect{Step: step, Tag: model.Field{Path: tagPath}}
	for _, field := range step.Fields {
		detect.Given = append(detect.Given, b.operand(field.Value, "sigma "+field.Name.Value, field.Name.Value))
	}
	b.add(detect)
	return detect
}

// maxRuleSpans bounds the spans for the fields of Sigma rules, since every event of the program carries them.
const maxRuleSpans = 128

// wishForRules asks for spans for the paths that most of a step's rules read. Each path is a wish of its own, since it
// helps even if the others get no span.
func (f *Function) wishForRules(step *model.Sigma, depth int) {
	paths := sigmadata.Paths(step.Rules, step.Given())
	for _, keys := range paths[:min(len(paths), maxRuleSpans)] {
		f.newWish(depth, 1).add(model.PathOfKeys(keys))
	}
}
