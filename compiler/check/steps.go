package check

import (
	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/expr"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// typer follows the events through one pipeline, or through a parser if pipeline is nil.
type typer struct {
	*checker
	pipeline *model.Pipeline
}

// steps gives what leaves the last step, or nil if every event has left by an output.
func (t *typer) steps(steps []model.Step, s *stream) *stream {
	for _, step := range steps {
		if s == nil {
			s = &lostStream
		}
		s = t.step(step, *s)
		if s != nil {
			t.result.After[step] = s.Event
		}
	}
	return s
}

func (t *typer) step(step model.Step, s stream) *stream {
	t.refuseLocalsAsPaths(step, s)
	t.refuseLocalsAsConstants(step, s)
	switch step := step.(type) {
	case *model.Invalid:
		return &lostStream
	case *model.From:
		workers := s.workers
		s = t.departure(t.sources.byName[step.Source.Value])
		s.workers = workers
	case *model.Subscribe:
		var each []stream
		for _, name := range step.Topics {
			each = append(each, t.departure(t.topics.byName[name.Value]))
		}
		s = join(each)
	case *model.Where:
		s.Scope, _ = t.Condition(step.Condition, s.Scope)
	case *model.Sample:
		t.Type(step.By, s.Scope)
	case *model.Deduplicate:
		t.deduplicate(step, s)
	case *model.Summarize:
		s = t.summarize(step, s)
	case *model.If:
		return t.ifStep(step, s)
	case *model.Switch:
		return t.switchStep(step, s)
	case *model.Let:
		s = t.let(step, s)
	case *model.Fail:
		t.Template(step.Reason, s.Scope)
		return nil
	case *model.Fork:
		t.steps(step.Steps, &s)
	case *model.Parallel:
		return t.parallel(step, s)
	case *model.Publish:
		t.publish(step, s)
		return nil
	case *model.To, *model.LoadBalance:
		t.send(step, s)
		return nil
	default:
		before := s.Event
		reported := len(*t.Diags)
		s = t.edit(step, s)
		s.Event = t.editBehindOCSF(step, before, s.Event, reported)
		s.Event = t.editBehindSigma(step, before, s.Event, reported)
		t.checkAssignments(step, before)
	}
	return &s
}

func (t *typer) parallel(step *model.Parallel, s stream) *stream {
	outer := s.workers
	s.workers = &partitioning{pos: step.Pos}
	_, s.workers.readers = inputOf(step.Steps).(*model.From)
	if s.workers.readers {
		s.workers.lenient = step.RouteBy != nil
	} else if step.RouteBy != nil {
		t.Type(step.RouteBy, s.Scope)
		s.workers.key = step.RouteBy
		s.workers.lenient = step.RouteBy.Root == nil
	}
	if step.Jobs == 1 {
		s.workers = nil
	}
	after := t.steps(step.Steps, &s)
	if after == nil {
		return nil
	}
	s = *after
	s.workers = outer
	if outer != nil {
		s.workers = new(outer.after(changesOf(step)))
	}
	return &s
}

func (t *typer) deduplicate(step *model.Deduplicate, s stream) {
	var keys []model.Node
	for _, key := range step.Keys {
		t.Type(key, s.Scope)
		keys = append(keys, key.Root)
	}
	t.TimeKey(step.Time, s.Scope)
	t.checkState(step, keys, s)
}

func (t *typer) summarize(step *model.Summarize, s stream) stream {
	cause := notKept(step)
	event := types.Closed(cause)
	var keys []model.Node
	var targets []*model.FieldPath
	for i := range step.By {
		by := &step.By[i]
		var key model.Node
		t.Path(by, "by")
		t.refuseAlias(by, s.Event, "rename it in a step before: {rename: {%[2]s: %[1]q}}")
		if by.Path != nil {
			key = model.Field{Path: by.Path}
		}
		keys = append(keys, key)
		targets = append(targets, by)
		event = put(event, by.Path, t.Read(*by, s.Event), cause)
	}
	for i := range step.Aggregates {
		aggregate := &step.Aggregates[i]
		t.Path(&aggregate.Target, "summarize")
		targets = append(targets, &aggregate.Target)
		event = put(event, aggregate.Target.Path, t.Aggregate(aggregate.Value, s.Scope), cause)
	}
	t.refuseOverlap(targets)
	if step.Time != nil {
		t.TimeKey(step.Time, s.Scope)
		event = t.withWindow(event, targets, cause)
	}
	if step.Every == 0 && s.endless != nil && !t.pipeline.Broken {
		mistake := t.errorf(diag.Schema, step.Pos, `this summarize needs the key "every": its input has no end, so it would never send anything`)
		mistake.Help = `add every: "1m"`
		mistake.Notes = []diag.Note{*s.endless}
	}
	t.checkState(step, keys, s)
	ended := types.Missing(&types.Cause{Reason: "it ends at summarize", Note: cause.Note, Removed: true})
	s.Event = event
	s.Meta = ended
	s.Raw = ended
	s.derivations = nil
	s.Zones = s.Zones.OfSummaries(t.pipeline.Name)
	s.Scope = s.WithLocalsOf(expr.Scope{}, expr.EndsAtSummarize, s.Scope)
	return s.after(changesOf(step))
}

// withWindow adds the fields that event time gives a summary.
func (t *typer) withWindow(event *types.Type, targets []*model.FieldPath, cause *types.Cause) *types.Type {
	for _, target := range targets {
		if len(target.Path) > 0 && (target.Path[0].Key == "window" || target.Path[0].Key == "late") {
			t.errorf(diag.Schema, target.Source.Pos, "with time, summarize sets the field %q itself", target.Path[0].Key).Help = "choose another name; rename a field of by in a step before"
		}
	}
	window := types.Closed(cause).With("start", timeType).With("end", timeType)
	return event.With("window", window).With("late", types.Of(model.Bool).OrNull())
}
