package check

import (
	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
)

// ending says whether events run off the end of some steps.
type ending uint8

const (
	// runsOff means that some events reach the end without an output.
	runsOff ending = iota
	// mayRunOff follows a step that the loader refused, which may have been an output.
	mayRunOff
	// allLeave means that every event has left by an output or a fail.
	allLeave
)

// checkShape requires one input, any transformations, and one output.
func (c *checker) checkShape(pipeline *model.Pipeline) {
	input := inputOf(pipeline.Steps)
	switch input.(type) {
	case *model.From, *model.Subscribe:
	case *model.Invalid:
		c.mayLackInput = true
	default:
		input = laterInput(pipeline.Steps)
		if input != nil {
			c.errorf(diag.BadPipeline, input.Position(), "%s must be the first step of its pipeline", model.Operator(input)).Help =
				"move it to the front; only from can start a parallel"
		} else {
			c.errorf(diag.BadPipeline, pipeline.Pos, "the pipeline %q has no input", pipeline.Name).Help = `start it with {from: "a source"} or {subscribe: "a topic"}`
		}
	}
	end := c.checkSteps(pipeline.Steps, input)
	if end == runsOff && len(pipeline.Steps) > 0 {
		c.errorf(diag.BadPipeline, pipeline.Pos, "events reach the end of the pipeline %q, which has no output there", pipeline.Name).Help =
			`end it with {to: "a sink"} or {publish: "a topic"}; to lose them on purpose, use a discard sink`
	}
}

// inputOf gives the step that stands where a pipeline's input must: the first, or the first inside a leading parallel.
// Only from can start a parallel, so for a subscribe there it gives the parallel itself. It gives nil if there is no step.
func inputOf(steps []model.Step) model.Step {
	if len(steps) == 0 {
		return nil
	}
	readers, ok := steps[0].(*model.Parallel)
	if !ok {
		return steps[0]
	}
	input := inputOf(readers.Steps)
	if _, subscribes := input.(*model.Subscribe); subscribes {
		return readers
	}
	return input
}

func laterInput(steps []model.Step) model.Step {
	for _, step := range model.Flatten(steps) {
		if isInput(step) {
			return step
		}
	}
	return nil
}

func isInput(step model.Step) bool {
	switch step.(type) {
	case *model.From, *model.Subscribe:
		return true
	}
	return false
}

func (c *checker) checkSteps(steps []model.Step, input model.Step) ending {
	end := runsOff
	for i, step := range steps {
		if end == allLeave {
			mistake := c.errorf(diag.BadPipeline, step.Position(), "no event reaches this step, since it follows an output")
			mistake.Help = "to send events and also go on with them, put the output in a fork: {fork: [{to: …}]}"
			_, hasFailed := steps[i-1].(*model.Fail)
			if hasFailed {
				mistake.Message = "no event reaches this step, since it follows a fail"
				mistake.Help = `to fail only some events, write {if: "…", then: [{fail: "…"}]}`
			}
			mistake.Notes = []diag.Note{{Pos: steps[i-1].Position(), Message: "every event leaves here"}}
			break
		}
		end = c.checkStep(step, input)
	}
	c.mayLackOutput = c.mayLackOutput || end == mayRunOff
	return end
}

func (c *checker) checkStep(step, input model.Step) ending {
	switch step := step.(type) {
	case *model.Invalid:
		return mayRunOff
	case *model.To, *model.Publish, *model.LoadBalance, *model.Fail:
		return allLeave
	case *model.If, *model.Switch:
		end := allLeave
		for _, branch := range model.Nested(step) {
			end = min(end, c.checkSteps(branch, input))
		}
		return end
	case *model.Fork:
		end := c.checkSteps(step.Steps, input)
		if end == runsOff {
			c.errorf(diag.BadPipeline, step.Pos, "the steps of this fork have no output, so the copy would be lost").Help =
				`end them with {to: "a sink"} or {publish: "a topic"}`
		}
	case *model.Parallel:
		_, reads := inputOf(step.Steps).(*model.From)
		if reads && step.RouteBy != nil {
			c.errorf(diag.RouteBySource, step.RouteBy.Source.Pos, "route_by cannot choose among readers, since an event has no fields before it is read").Help =
				"put a second parallel, with the route_by, after the from"
		}
		return c.checkSteps(step.Steps, input)
	}
	if isInput(step) && step != input {
		c.errorf(diag.BadPipeline, step.Position(), "a pipeline has one input, and this is a second").Help =
			"to merge inputs, let each publish to one topic, or subscribe to a list of topics"
	}
	return runsOff
}

// checkParserShape allows only steps without state, input or output.
func (c *checker) checkParserShape(parser *model.Parser) bool {
	before := len(*c.Diags)
	for _, step := range model.Flatten(parser.Steps) {
		switch step := step.(type) {
		case *model.Where, *model.Set, *model.Select, *model.Drop, *model.Redact, *model.Rename, *model.Merge, *model.Unroll, *model.If,
			*model.Let, *model.Switch, *model.Replace, *model.OCSF, *model.Fail, *model.Invalid:
			continue
		case *model.Sigma:
			c.errorf(diag.BadPipeline, step.Pos, "a parser cannot have this sigma: its events would be alerts, and no longer of its source type").Help =
				"move the step into a pipeline"
			continue
		case *model.Sample:
			if step.By != nil {
				continue
			}
		}
		c.errorf(diag.BadPipeline, step.Position(), "a parser cannot have this %s: its steps have no state, input or output", model.Operator(step)).Help =
			"move the step into a pipeline"
	}
	if len(*c.Diags) > before {
		return false
	}
	mayLackOutput := c.mayLackOutput
	c.checkSteps(parser.Steps, nil)
	c.mayLackOutput = mayLackOutput // a refused step of a parser cannot have been an output
	return true
}
