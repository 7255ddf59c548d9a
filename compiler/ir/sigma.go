package ir

import "github.com/pipec-dev/pipec/compiler/model"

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

// maxRuleSpans bounds the spans for the fields of Sigma rules. With more, a scan of the step's own costs less than
// having every event carry them.
const maxRuleSpans = 128

// wishForRules asks for spans for all that a step's rules read from the event.
func (f *Function) wishForRules(step *model.Sigma, depth int) {
	spans := f.newWish(depth, maxRuleSpans)
	for _, field := range step.Rules.Fields {
		if step.ValueOf(field.Name) != nil {
			continue
		}
		for _, keys := range field.Paths {
			spans.add(model.PathOfKeys(keys))
		}
	}
}
