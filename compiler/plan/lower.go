package plan

import (
	"slices"

	"github.com/pipec-dev/pipec/compiler/model"
)

// target gives the part that events must be sent to for some steps to run, followed by the op after. That is a new
// stage, unless the steps only send to another part.
func (p *planner) target(pipeline *model.Pipeline, steps []model.Step, after Op) Part {
	stage := &Stage{Pipeline: pipeline}
	if len(steps) > 0 && needsOrder(steps[0]) {
		stage.Mode = Serial
	}
	stage.Ops = p.lower(stage, steps, after, false)
	if send, onlySends := stage.Ops[0].(Send); onlySends {
		return send.Target
	}
	p.add(stage)
	return stage
}

// handOver gives an op that sends the event to a new stage for some steps. Without steps, it gives after.
func (p *planner) handOver(pipeline *model.Pipeline, steps []model.Step, after Op) Op {
	if len(steps) == 0 {
		return after
	}
	return Send{p.target(pipeline, steps, after)}
}

// lower gives the ops that run steps in a stage, and hands over to a new stage where a step needs another Mode.
//
// after is the op for an event that passes the last step. If it is nil, the event continues with the ops that follow
// the enclosing branch. inBranch says that the steps are in an arm of an if or a switch. They then stay in a Serial
// stage, so that their events keep their order with those of the other arms.
func (p *planner) lower(stage *Stage, steps []model.Step, after Op, inBranch bool) []Op {
	var ops []Op
	for i, step := range steps {
		rest := steps[i+1:]
		needsOneWorker := stage.Mode == InOrder && needsOrder(step)
		canUseAllCores := stage.Mode == Serial && !inBranch && isWork(step) && !needsOrder(step)
		if needsOneWorker || canUseAllCores {
			return append(ops, p.handOver(stage.Pipeline, steps[i:], after))
		}
		switch step := step.(type) {
		case *model.Fail:
			return append(ops, Reject{step})
		case *model.If, *model.Switch:
			branch := p.branch(stage, step, rest, after, inBranch)
			ops = append(ops, branch)
			if Ends(ops) {
				return ops
			}
		case *model.Fork:
			ops = append(ops, Fork{step, p.lower(stage, step.Steps, nil, false)})
		case *model.Parallel:
			return append(ops, p.parallel(stage.Pipeline, step, p.handOver(stage.Pipeline, rest, after)))
		case *model.Summarize:
			summary := &Summary{stage.Pipeline, step, p.target(stage.Pipeline, rest, after)}
			p.add(summary)
			return append(ops, Fold{summary})
		case *model.Publish:
			return append(ops, p.publish(step))
		case *model.To:
			return append(ops, Send{p.sink(step.Sink.Value)})
		case *model.LoadBalance:
			return append(ops, p.balance(stage.Pipeline, step))
		default:
			ops = append(ops, Do{step})
		}
	}
	if after != nil {
		ops = append(ops, after)
	}
	return ops
}

// branch plans an if or a switch. rest is the steps after it. Usually the arms just run into those. If an arm leaves
// the stage, or loops over several events, every arm must end with an op that runs the rest.
func (p *planner) branch(stage *Stage, step model.Step, rest []model.Step, after Op, inBranch bool) Branch {
	var join Op
	switch {
	case within(step, leavesStage):
		join = p.handOver(stage.Pipeline, rest, after)
	case within(step, model.Multiplies) && len(rest) == 0:
		join = after
	case within(step, model.Multiplies):
		join = &Join{p.lower(stage, rest, after, inBranch)}
	}
	branch := Branch{Step: step}
	for _, steps := range model.Nested(step) {
		branch.Arms = append(branch.Arms, p.lower(stage, steps, join, true))
	}
	return branch
}

func (p *planner) parallel(pipeline *model.Pipeline, step *model.Parallel, after Op) Op {
	stage := &Stage{Pipeline: pipeline, Mode: Parallel, Jobs: step.Jobs, OwnConnections: endsInSink(step.Steps)}
	if step.RouteBy != nil {
		stage.Mode = Keyed
	}
	stage.Ops = p.lower(stage, step.Steps, after, false)
	p.add(stage)
	if step.RouteBy != nil {
		return Route{stage, step.RouteBy}
	}
	return Send{stage}
}

func (p *planner) publish(step *model.Publish) Op {
	if !step.Topic.HasExpr() && step.Targets[0].Shape == nil {
		return Send{p.topic(step.Targets[0].Topic)}
	}
	op := Publish{step, map[string]*Topic{}}
	for _, guard := range step.Targets {
		op.Topics[guard.Topic] = p.topic(guard.Topic)
	}
	if step.Fallback != nil {
		op.Topics[step.Fallback.Topic] = p.topic(step.Fallback.Topic)
	}
	return op
}

func (p *planner) balance(pipeline *model.Pipeline, step *model.LoadBalance) Op {
	balancer := &Balancer{Pipeline: pipeline}
	for _, name := range step.Sinks {
		balancer.Sinks = append(balancer.Sinks, p.sink(name.Value))
	}
	p.add(balancer)
	return Send{balancer}
}

// within reports whether a step passes a test or, for an if or a switch, whether any step in its arms does. It does not
// look into forks.
func within(step model.Step, test func(model.Step) bool) bool {
	if model.Branches(step) == nil {
		return test(step)
	}
	return slices.ContainsFunc(slices.Concat(model.Nested(step)...), func(inner model.Step) bool { return within(inner, test) })
}

// needsOrder reports whether a step's result depends on the events before.
func needsOrder(step model.Step) bool {
	return within(step, func(step model.Step) bool {
		switch step := step.(type) {
		case *model.Deduplicate, *model.Summarize:
			return true
		case *model.Sample:
			return step.By == nil
		}
		return false
	})
}

// isWork reports whether a step costs enough to be worth all cores.
func isWork(step model.Step) bool {
	switch step := step.(type) {
	case *model.To, *model.LoadBalance, *model.Publish:
		return false
	case *model.Parallel:
		return step.RouteBy != nil
	}
	return true
}

func leavesStage(step model.Step) bool {
	switch step.(type) {
	case *model.Parallel, *model.Summarize:
		return true
	}
	return false
}

func endsInSink(steps []model.Step) bool {
	return len(steps) > 0 && within(steps[len(steps)-1], func(step model.Step) bool {
		_, ok := step.(*model.To)
		return ok
	})
}
