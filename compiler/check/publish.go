package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/expr"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

func (c *checker) resolvePublish(pipeline *model.Pipeline, step *model.Publish) {
	s := c.namesAt(destination{step, step.Topic})
	text := step.Topic.Source
	names, isListed := s.names()
	if isListed && !step.Topic.HasExpr() {
		c.topics.resolve(c, literalOf(text, names[0]))
	} else if len(step.Topic.Parts) > 0 && c.topicsFitting(s) == nil && !c.spec.Broken {
		mistake := c.errorf(diag.UnknownName, text.Pos, "no declared topic fits %q", text.Value)
		mistake.Help = expr.NameHelp(text.Value, c.topics.names, "topics")
		c.mayLackOutput = true
	}
	if step.Otherwise != nil && !step.Otherwise.Discard {
		c.topics.resolve(c, step.Otherwise.Text)
	}
	c.mayLackOutput = c.mayLackOutput || pipeline.Broken && step.Topic.HasExpr() && step.Otherwise == nil
}

// literalOf gives the name in a template that has no expression. The name keeps the template's offsets, which a fix
// needs, unless a doubled brace has made it shorter.
func literalOf(template model.Text, name string) model.Text {
	if name == template.Value {
		return template
	}
	return model.Text{Value: name, Pos: template.Pos}
}

func (t *typer) publish(step *model.Publish, s stream) {
	at := destination{step, step.Topic}
	// known is what the graph was ordered by. exact also uses the type of the events that arrive here.
	known := t.namesAt(at)
	exact := t.namesOf(step.Topic, s.Scope)
	if t.isDryRun {
		t.templateNames[at] = exact
		return
	}
	step.Targets = nil
	step.Fallback = nil
	for _, topic := range t.topicsFitting(exact) {
		if known.fits(topic.Name) {
			step.Targets = append(step.Targets, t.enter(topic, step, s))
		}
	}
	if step.Otherwise != nil && !step.Otherwise.Discard {
		if topic := t.topics.byName[step.Otherwise.Value]; topic != nil {
			step.Fallback = new(t.enter(topic, step, s))
		}
	}
	if step.Topic.HasExpr() && !exact.doubtful && t.topicsFitting(known) != nil {
		t.requireTopic(step, exact)
	}
}

// requireTopic reports a dynamic publish that may have no topic for an event.
func (t *typer) requireTopic(step *model.Publish, s possibleNames) {
	names, listed := s.names()
	if step.Targets == nil && len(names) > 0 {
		t.errorf(diag.NeverMatches, step.Topic.Source.Pos, "%q never names a declared topic", step.Topic.Source.Value).Help =
			"it can only be " + types.ShowValues(quoted(names), ", ")
		t.mayLackOutput = true
		return
	}
	undeclared := slices.DeleteFunc(names, func(name string) bool { return t.topics.byName[name] != nil })
	if step.Otherwise != nil || t.pipeline.Broken || listed && s.certain && len(undeclared) == 0 {
		return
	}
	mistake := t.errorf(diag.NotExhaustive, step.Topic.Source.Pos, "%q may name no declared topic, and the step has no otherwise", step.Topic.Source.Value)
	mistake.Help = `add otherwise: "a topic" for those events, or otherwise: null to discard them`
	if len(undeclared) > 0 {
		mistake.Help += "\nor declare " + types.ShowValues(quoted(undeclared), ", ")
	} else if listed {
		mistake.Help += "\nor give the value a default with ??, since it may be null"
	}
}

// enter sends a stream into a topic, and gives what must be tested on the way.
func (t *typer) enter(topic *model.Topic, step *model.Publish, s stream) model.Guard {
	s.workers = nil
	s.derivations = s.derivations.withoutLocals()
	// What is only assumed of the tag must not replace what the topic declares of it.
	arrival := s
	if topic.Event != nil && s.Event.Field(sourceTypeKey).Assumed {
		arrival.Event = s.Event.With(sourceTypeKey, types.Any)
	}
	t.arrivals[topic] = append(t.arrivals[topic], arrival)
	t.publishers[topic] = append(t.publishers[topic], t.pipeline)
	if topic.Event == nil {
		return model.Guard{Topic: topic.Name}
	}
	unproved, conflicts := s.Event.Prove(topic.Event)
	if t.refuseOtherClass(topic, step, s.Event, conflicts) {
		conflicts = nil
	}
	for _, conflict := range conflicts {
		field, want := types.PathText(conflict.Path), types.FromShape(conflict.Want, types.Any)
		mistake := t.errorf(diag.TypeMismatch, step.Topic.Source.Pos, "the topic %q needs %s to be %s, but here it is %s", topic.Name, field, want.Brief(), conflict.Got.Brief())
		mistake.Help = fmt.Sprintf("set %s before this step, or change the topic's #event", field)
		if conflict.Instead != nil {
			mistake.Help = fmt.Sprintf("set %s before this step, or one of these in its place: %s", field, strings.Join(conflict.Instead, ", "))
		}
		// The parts of a built-in type have no place of their own.
		declared := cmp.Or(conflict.Want.Pos, topic.Event.Pos)
		mistake.Notes = []diag.Note{{Pos: declared, Message: "it is declared here"}}
		if cause := conflict.Got.Gone; cause != nil {
			mistake.Message = fmt.Sprintf("the topic %q needs the field %s, which cannot be here: %s", topic.Name, field, cause.Reason)
			if cause.Note.Pos.Line > 0 {
				mistake.Notes = append(mistake.Notes, cause.Note)
			}
		}
	}
	return model.Guard{Topic: topic.Name, Shape: unproved}
}

func (t *typer) send(step model.Step, s stream) {
	t.warnOfSpoiled(step, s.Event)
	for _, name := range model.SinksOf(step) {
		sink := t.sinks.byName[name.Value]
		switch {
		case sink == nil:
		case !t.isDryRun:
			t.arrivals[sink] = append(t.arrivals[sink], s)
		case placeOf(sink).template != nil:
			t.templateNames[destination{step, placeOf(sink).template}] = t.namesOf(placeOf(sink).template, s.Scope)
		}
	}
}
