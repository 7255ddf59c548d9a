package emit

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/plan"
)

// identity lets a summarize or a deduplicate step find its saved state again after the spec has changed. It becomes a
// state.StepID. All that goes into it is part of the stored format, and must not change.
type identity struct {
	pipeline *model.Pipeline
	// definition is what the step computes, as words.
	definition []string
	// way is a digest of the branches, forks and steps that lead to the step. It tells apart twins: steps of one
	// pipeline that have the same definition.
	way string
	// twin numbers the step among its twins, from 1. It is 0 if there are none.
	twin int
}

// identities gives the identity of each step that keeps state.
func identities(p *plan.Plan) map[model.Step]*identity {
	all := map[model.Step]*identity{}
	var order []model.Step
	for _, part := range p.Parts {
		// State files of version 1 know twin summaries only by their number, which follows the order of the plan.
		if summary, isSummary := part.(*plan.Summary); isSummary {
			order = append(order, summary.Step)
		}
	}
	for _, pipeline := range p.Spec.Pipelines {
		walkWays(pipeline.Steps, nil, func(step model.Step, way []string) {
			switch step := step.(type) {
			case *model.Summarize:
				all[step] = &identity{pipeline: pipeline, definition: summaryDefinition(step), way: digestOf(way)}
			case *model.Deduplicate:
				all[step] = &identity{pipeline: pipeline, definition: keysDefinition(step), way: digestOf(way)}
				order = append(order, step)
			}
		})
	}
	twins := map[string][]*identity{}
	for _, step := range order {
		id := all[step]
		key := fmt.Sprintf("%T %q %q", step, id.pipeline.Name, id.definition)
		twins[key] = append(twins[key], id)
	}
	for _, group := range twins {
		numberTwins(group)
	}
	return all
}

// numberTwins numbers steps with the same definition, and gives a suffix to each way that an earlier twin has too.
func numberTwins(group []*identity) {
	if len(group) == 1 {
		return
	}
	ways := map[string]int{}
	for i, id := range group {
		id.twin = i + 1
		ways[id.way]++
		if ways[id.way] > 1 {
			id.way = fmt.Sprint(id.way, "-", ways[id.way])
		}
	}
}

// walkWays visits each step with its way: the words of the branches and forks around it, and of the steps before it
// inside those. The way of a step at the top level of its pipeline is nil.
func walkWays(steps []model.Step, way []string, visit func(model.Step, []string)) {
	for _, step := range steps {
		visit(step, way)
		switch step := step.(type) {
		case *model.If:
			walkWays(step.Then, slices.Concat(way, []string{"if", withoutSpaces(step.Condition)}), visit)
			walkWays(step.Else, slices.Concat(way, []string{"else", withoutSpaces(step.Condition)}), visit)
		case *model.Switch:
			for _, each := range step.Cases {
				walkWays(each.Steps, slices.Concat(way, []string{"case", withoutSpaces(step.Subject), each.Key.Value}), visit)
			}
			walkWays(step.Else, slices.Concat(way, []string{"else", withoutSpaces(step.Subject)}), visit)
		case *model.Fork:
			walkWays(step.Steps, slices.Concat(way, []string{"fork"}), visit)
		case *model.Parallel:
			walkWays(step.Steps, way, visit)
		}
		if way != nil {
			way = slices.Concat(way, wordsOf(step))
		}
	}
}

// wordsOf describes a step that decides which events come after it, or with which values.
func wordsOf(step model.Step) (words []string) {
	var assignments []model.Assignment
	switch step := step.(type) {
	case *model.Where:
		words = append(words, withoutSpaces(step.Condition))
	case *model.Merge:
		words = append(words, withoutSpaces(step.Record))
	case *model.Replace:
		words = append(words, "replace", withoutSpaces(step.Record))
	case *model.Let:
		for _, binding := range step.Bindings {
			words = append(words, "$"+binding.Name.Value, withoutSpaces(binding.Value))
		}
	case *model.Unroll:
		words = append(words, step.Path.Source.Value)
	case *model.Sigma:
		words = append(words, "sigma")
		for _, glob := range step.Globs {
			words = append(words, glob.Value)
		}
	case *model.Rename:
		for _, move := range step.Moves {
			words = append(words, move.To.Source.Value, move.From.Source.Value)
		}
	case *model.OCSF:
		words = append(words, "ocsf", step.Class.Value)
		assignments = step.Map
	case *model.Set:
		assignments = step.Fields
	case *model.Select:
		assignments = step.Fields
	}
	for _, assignment := range assignments {
		words = append(words, assignment.Target.Source.Value, withoutSpaces(assignment.Value))
	}
	return words
}

func summaryDefinition(step *model.Summarize) (definition []string) {
	for _, path := range step.By {
		definition = append(definition, path.Source.Value)
	}
	for _, aggregate := range step.Aggregates {
		definition = append(definition, aggregate.Value.Root.(model.Call).Order...)
		definition = append(definition, aggregate.Target.Source.Value, withoutSpaces(aggregate.Value))
	}
	if step.Time != nil {
		definition = append(definition, "time", withoutSpaces(step.Time))
	}
	return definition
}

func keysDefinition(step *model.Deduplicate) (definition []string) {
	if step.Time != nil {
		definition = append(definition, "time", withoutSpaces(step.Time))
	}
	for _, key := range step.Keys {
		definition = append(definition, withoutSpaces(key))
	}
	return definition
}

func withoutSpaces(expr *model.Expr) string {
	return strings.Join(strings.Fields(expr.Source.Value), "")
}

func digestOf(words []string) string {
	return fmt.Sprintf("%.6x", sha256.Sum256(fmt.Appendf(nil, "%q", words)))
}

// stepID gives the state.StepID of a step.
func (g *generator) stepID(step model.Step) jen.Code {
	id := g.identities[step]
	definitions := []string{"k" + digestOf(id.definition)}
	if _, isSummary := step.(*model.Summarize); isSummary {
		definitions = nil
		for _, name := range g.namesOf(id.pipeline) {
			definitions = append(definitions, "s"+digestOf(append([]string{name}, id.definition...)))
		}
	}
	members := []jen.Code{keyed("Definitions", jen.Index().String().Values(literals(definitions)...)), keyed("Way", jen.Lit(id.way))}
	if id.twin > 0 {
		members = append(members, keyed("Twin", jen.Lit(id.twin)))
	}
	return g.qual("state", "StepID").Values(members...)
}

// namesOf gives a pipeline's name, and then its former names from `renamed`.
func (g *generator) namesOf(pipeline *model.Pipeline) []string {
	names := []string{pipeline.Name}
	for _, rename := range g.plan.Spec.Renamed {
		if rename.New.Value == "pipelines."+pipeline.Name {
			names = append(names, strings.TrimPrefix(rename.Old.Value, "pipelines."))
		}
	}
	return names
}
