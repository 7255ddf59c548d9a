package plan

import (
	"maps"
	"slices"

	"github.com/pipec-dev/pipec/compiler/model"
)

// assignDeployments gives each part the deployments of the inputs that reach it.
func (p *planner) assignDeployments() {
	spec := p.plan.Spec
	if spec.Deployments == nil {
		return
	}
	running := map[string][]string{}
	for _, deployment := range spec.Deployments {
		for _, pipeline := range deployment.Pipelines {
			running[pipeline.Value] = append(running[pipeline.Value], deployment.Name)
		}
	}
	needs := map[Part][]string{}
	for _, part := range slices.Backward(p.plan.Parts) {
		names := needs[part]
		if pipeline := inputOf(part); pipeline != nil {
			names = running[pipeline.Name]
		}
		needs[part] = slices.Compact(slices.Sorted(slices.Values(names)))
		for _, target := range Targets(part) {
			needs[target] = append(needs[target], needs[part]...)
		}
	}
	maps.DeleteFunc(needs, func(part Part, names []string) bool {
		return len(names) == len(spec.Deployments) || part == Part(p.plan.DeadLetters)
	})
	p.plan.Deployments = needs
}

// inputOf gives the pipeline that a source or a Kafka subscription feeds, or nil for any other part.
func inputOf(part Part) *model.Pipeline {
	switch part := part.(type) {
	case *Source:
		return part.Stage.Pipeline
	case *Subscription:
		return part.Pipeline
	}
	return nil
}

// Targets gives the parts that a part sends to.
func Targets(part Part) (targets []Part) {
	switch part := part.(type) {
	case *Balancer:
		for _, sink := range part.Sinks {
			targets = append(targets, sink)
		}
	case *Topic:
		return part.Subscribers
	case *Subscriber:
		return []Part{part.Target}
	case *Spool:
		return []Part{part.Target}
	case *Subscription:
		return []Part{part.Target}
	case *Summary:
		return []Part{part.Target}
	case *Stage:
		return targetsOf(part.Ops)
	case *Source:
		return targetsOf(part.Stage.Ops)
	}
	return targets
}

func targetsOf(ops []Op) (targets []Part) {
	for _, op := range ops {
		switch op := op.(type) {
		case Branch:
			targets = append(targets, targetsOf(slices.Concat(op.Arms...))...)
		case Fork:
			targets = append(targets, targetsOf(op.Ops)...)
		case *Join:
			targets = append(targets, targetsOf(op.Ops)...)
		case Send:
			targets = append(targets, op.Target)
		case Route:
			targets = append(targets, op.Stage)
		case Fold:
			targets = append(targets, op.Summary)
		case Publish:
			for _, topic := range op.Topics {
				targets = append(targets, topic)
			}
		}
	}
	return targets
}
