package emit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/plan"
)

// stageName is how the generated code speaks of a stage.
type stageName struct {
	// method is the name of the method that runs the stage's steps, and summary is the rest of its comment.
	method, summary string
	// words are the pipeline's name and, if the pipeline has several stages, what this stage does.
	words []string
}

// stagesInFlowOrder gives the stages of a pipeline, each before those that it sends to.
func stagesInFlowOrder(p *plan.Plan, pipeline *model.Pipeline) (stages []*plan.Stage) {
	for _, part := range slices.Backward(p.Parts) {
		stage, _ := part.(*plan.Stage)
		if source, isSource := part.(*plan.Source); isSource {
			stage = source.Stage
		}
		if stage != nil && stage.Pipeline == pipeline {
			stages = append(stages, stage)
		}
	}
	return stages
}

// nameStages names the stages before any is generated. They are generated from the sinks backwards, while the numbers
// that tell equal names apart should rise in the order in which events flow.
func (g *generator) nameStages() {
	for _, pipeline := range g.plan.Spec.Pipelines {
		stages := stagesInFlowOrder(g.plan, pipeline)
		owner := fmt.Sprintf("pipelines.%s (%s)", pipeline.Name, at(pipeline.Pos))
		for i, stage := range stages {
			name := stageName{words: []string{pipeline.Name}, summary: "runs the steps of " + owner}
			if len(stages) > 1 {
				actions := actionsOf(stage.Ops)
				if actions == nil {
					actions = []string{passingVerb(g.plan, stage)}
				}
				name.words = append(name.words, cmp.Or(verbs[actions[0]], actions[0]))
				name.summary = fmt.Sprintf("is stage %d of %d of %s: %s", i+1, len(stages), owner, strings.Join(actions, ", "))
			}
			name.method = g.global(append([]string{"pipeline"}, name.words...)...)
			g.stageNames[stage] = name
		}
		g.stages = append(g.stages, stages...)
	}
}

// verbs has a word for the name of a stage that starts with an operator, where the operator itself would say little.
var verbs = map[string]string{
	"where": "filter", "if": "branch", "switch": "branch", "route_by": "route",
	"let": "edit", "set": "edit", "select": "edit", "drop": "edit", "rename": "edit", "merge": "edit", "replace": "edit",
}

// actionsOf gives the operator of each step that some ops run, leaving out nested steps.
func actionsOf(ops []plan.Op) (actions []string) {
	for _, op := range ops {
		switch op := op.(type) {
		case plan.Do:
			actions = append(actions, model.Operator(op.Step))
		case plan.Branch:
			actions = append(actions, model.Operator(op.Step))
		case plan.Reject:
			actions = append(actions, "fail")
		case plan.Fork:
			actions = append(actions, "fork")
		case plan.Route:
			actions = append(actions, "route_by")
		case plan.Publish:
			actions = append(actions, "publish")
		case plan.Fold:
			actions = append(actions, "summarize")
		}
	}
	return slices.Compact(actions)
}

// passingVerb describes a stage without steps, which only passes events on.
func passingVerb(p *plan.Plan, stage *plan.Stage) string {
	// The stage of a source is no part of its own.
	if !slices.Contains(p.Parts, plan.Part(stage)) {
		return "read"
	}
	return "send"
}
