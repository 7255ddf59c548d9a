package emit

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/plan"
	"github.com/pipec-dev/pipec/compiler/scrub"
)

// mayWithhold reports whether dead letters go to a sink that must not get every record.
func (g *generator) mayWithhold() bool {
	return g.plan.Spec.DeadLetters != nil && !g.plan.Spec.SendsRawLetters
}

// sourceScrubbing gives the settings of an intake.Source for its dead letters.
func (g *generator) sourceScrubbing(source *plan.Source) []jen.Code {
	pipeline := source.Stage.Pipeline
	steps := slices.Clone(pipeline.Steps)
	for _, parser := range source.Choices(g.plan.Spec.Parsers) {
		steps = append(steps, parser.Steps...)
	}
	return append(g.scrubSetting(pipeline.Steps, pipeline.Name), g.undecodedSetting(steps)...)
}

// parserScrubbing gives the setting of a routing.Route for the dead letters of its parser, in the source being
// generated.
func (g *generator) parserScrubbing(parser *model.Parser) []jen.Code {
	pipeline := g.part.(*plan.Source).Stage.Pipeline
	return g.scrubSetting(slices.Concat(parser.Steps, pipeline.Steps), parser.Name)
}

// undecodedSetting gives the setting that keeps undecodable records from the dead letters' sink, if the steps that they
// were meant for hide something. Such a record has no fields that could be scrubbed.
func (g *generator) undecodedSetting(steps []model.Step) []jen.Code {
	if !g.mayWithhold() || !scrub.Hides(steps) {
		return nil
	}
	return []jen.Code{keyed("WithholdsUndecoded", jen.True())}
}

func (g *generator) scrubSetting(steps []model.Step, name string) []jen.Code {
	rules := g.scrubRules(steps, name)
	if rules == nil {
		return nil
	}
	return []jen.Code{keyed("Scrub", rules)}
}

// scrubbed wraps a stage's flow.Steps with the rules for scrubbing dead letters, if events enter their pipeline at that
// stage.
func (g *generator) scrubbed(stage *plan.Stage, steps jen.Code) jen.Code {
	rules := g.scrubRules(g.stepsEnteredAt(stage), stage.Pipeline.Name)
	if rules == nil {
		return steps
	}
	return jen.Qual(flowPackage, "Scrubbed").Call(rules, steps)
}

// stepsEnteredAt gives the steps that lie ahead of the events that a stage gets from a topic or a summarize. It gives
// nil for any other stage.
func (g *generator) stepsEnteredAt(stage *plan.Stage) []model.Step {
	for _, part := range g.plan.Parts {
		switch part := part.(type) {
		case *plan.Subscriber:
			if part.Target == plan.Part(stage) {
				return part.Pipeline.Steps
			}
		case *plan.Summary:
			if part.Target == plan.Part(stage) {
				return scrub.After(part.Step, part.Pipeline.Steps)
			}
		}
	}
	return nil
}

// scrubRules names the scrub.Rules for a record that enters some steps, or gives nil if they would do nothing.
func (g *generator) scrubRules(steps []model.Step, name string) jen.Code {
	rules := scrub.Of(steps)
	var members, redactions []jen.Code
	if rules.Selects {
		members = append(members, keyed("Only", fieldSelection(rules.Only)))
	}
	if len(rules.Without) > 0 {
		members = append(members, keyed("Without", fieldSelection(rules.Without)))
	}
	if len(rules.Overwritten) > 0 {
		members = append(members, keyed("Overwritten", fieldSelection(rules.Overwritten)))
	}
	for _, step := range rules.Redactions {
		redactions = append(redactions, g.redaction(step))
	}
	if redactions != nil {
		members = append(members, keyed("Redactions", jen.Index().Add(g.qual("scrub", "Redaction")).Values(redactions...)))
	}
	if rules.Withholds && g.mayWithhold() {
		members = append(members, keyed("Withholds", jen.True()))
	}
	if members == nil {
		return nil
	}
	literal := jen.Op("&").Add(g.qual("scrub", "Rules"), lines(members...))
	return g.constant(fmt.Sprintf("scrub %#v", literal), literal, "letters of", name)
}

// fieldSelection gives the value.Selection of some paths of an event. Without paths it selects nothing.
func fieldSelection(paths []model.Path) jen.Code {
	selection := jen.Op("&").Qual(valuePackage, "Selection")
	if len(paths) == 0 {
		return selection.Values(keyed("Fields", jen.Map(jen.String()).Op("*").Qual(valuePackage, "Selection").Values()))
	}
	return selection.Add(selectionBody(paths))
}

// redaction names the redact.Rules of a step.
func (g *generator) redaction(step *model.Redact) jen.Code {
	var patterns []jen.Code
	for _, text := range step.Patterns {
		patterns = append(patterns, g.pattern(text.Value))
	}
	members := []jen.Code{
		keyed("Patterns", jen.Index().Op("*").Add(g.qual("pattern", "Pattern")).Values(patterns...)),
		keyed("With", jen.Lit(step.With)),
	}
	var paths []model.Path
	for _, field := range step.Fields {
		paths = append(paths, field.Path)
	}
	if paths != nil {
		members = append(members, keyed("Inside", fieldSelection(paths)))
	}
	rules := jen.Op("&").Add(g.qual("step/redact", "Rules"), lines(members...))
	return g.constant(fmt.Sprintf("redact %#v", rules), rules, "redaction")
}

// rawKeeping gives the statement that makes a part's dead letters keep $raw, if the steps that replay them would read
// it.
func (g *generator) rawKeeping(part plan.Part) []jen.Code {
	var names []string
	switch part := part.(type) {
	case *plan.Source:
		names = []string{"sources." + part.Name, "pipelines." + part.Stage.Pipeline.Name}
	case *plan.Subscriber:
		names = []string{"pipelines." + part.Pipeline.Name}
	case *plan.Spool:
		names = []string{"buffers." + part.Pipeline.Name}
	case *plan.Sink:
		names = []string{"sinks." + part.Name}
	}
	if names == nil || !g.reading.raw {
		return nil
	}
	return []jen.Code{graph("KeepRaw", literals(names)...)}
}
