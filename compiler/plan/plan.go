// Package plan cuts a checked spec's pipelines into stages: runs of steps that one loop can do.
package plan

import (
	"slices"

	"github.com/pipec-dev/pipec/compiler/model"
)

// Plan is what a program consists of. It leaves out what nothing reaches.
type Plan struct {
	Spec *model.Spec
	// DeadLetters is the sink for dead letters, or nil.
	DeadLetters *Sink
	// Parts are in dependency order: each comes after all that it sends to.
	Parts []Part
	// Deployments has, for each part that does not always run, the deployments that need it. Without
	// --deployment, all parts run.
	Deployments map[Part][]string
}

// Part is a *Sink, *Balancer, *Topic, *Subscriber, *Spool, *Summary, *Stage, *Source or *Subscription.
type Part interface{ part() }

// Mode is how a stage uses the cores.
type Mode uint8

// The modes.
const (
	// InOrder uses all cores, and keeps the order.
	InOrder Mode = iota
	// Serial has one worker, for steps with state.
	Serial
	// Parallel and Keyed are a `parallel` block, without and with route_by.
	Parallel
	Keyed
)

type (
	// Sink is a sink.
	Sink struct{ *model.Sink }

	// Balancer is a load_balance.
	Balancer struct {
		Pipeline *model.Pipeline
		Sinks    []*Sink
	}

	// Topic is a topic, with the first part of each subscriber. A topic in Kafka has no Subscribers: Subscriptions read
	// it.
	Topic struct {
		*model.Topic
		Subscribers []Part
	}

	// Subscriber is the entry of a pipeline that subscribes.
	Subscriber struct {
		Pipeline *model.Pipeline
		Drops    bool
		Target   Part
	}

	// Spool is the disk buffer of a subscriber.
	Spool struct {
		Pipeline *model.Pipeline
		MaxDisk  int64
		Target   Part
	}

	// Subscription reads a Kafka-backed topic for one subscriber.
	Subscription struct {
		Topic    *model.Topic
		Pipeline *model.Pipeline
		Target   Part
	}

	// Summary is the state of a summarize step.
	Summary struct {
		Pipeline *model.Pipeline
		Step     *model.Summarize
		Target   Part
	}

	// Stage is a run of steps with its workers.
	Stage struct {
		Pipeline *model.Pipeline
		Mode     Mode
		Jobs     int
		// OwnConnections gives each worker its own connection to a sink.
		OwnConnections bool
		Ops            []Op
	}

	// Source is a source, with the stage that its decoders run.
	Source struct {
		*model.Source
		// Readers is 0 for one per core.
		Readers int
		Stage   *Stage
	}
)

func (*Sink) part()         {}
func (*Balancer) part()     {}
func (*Topic) part()        {}
func (*Subscriber) part()   {}
func (*Spool) part()        {}
func (*Subscription) part() {}
func (*Summary) part()      {}
func (*Stage) part()        {}
func (*Source) part()       {}

// Op is something that a stage does to an event.
type Op interface{ op() }

type (
	// Do is a step that leaves the event in the stage.
	Do struct{ Step model.Step }

	// Branch is an `if` or a `switch`, with the ops of each of its model.Branches. An event that passes the end of an
	// arm continues with the ops after the Branch.
	Branch struct {
		Step model.Step
		Arms [][]Op
	}

	// Reject makes the event a dead letter.
	Reject struct{ Step *model.Fail }

	// Fork runs ops on a copy.
	Fork struct {
		Step *model.Fork
		Ops  []Op
	}

	// Join is the ops after a Branch, as a function that each arm calls. It is used where an arm loops, as for unroll,
	// and so cannot simply run into the ops after the Branch.
	Join struct{ Ops []Op }

	// Send passes the event to another part.
	Send struct{ Target Part }

	// Route passes the event to a keyed stage.
	Route struct {
		Stage *Stage
		Key   *model.Expr
	}

	// Publish picks a topic, or checks the event against one.
	Publish struct {
		Step   *model.Publish
		Topics map[string]*Topic
	}

	// Fold adds the event to a summary.
	Fold struct{ Summary *Summary }

	// Next ends a parser: the event goes on to its source's pipeline.
	Next struct{}
)

func (Do) op()      {}
func (Branch) op()  {}
func (Reject) op()  {}
func (Fork) op()    {}
func (*Join) op()   {}
func (Send) op()    {}
func (Route) op()   {}
func (Publish) op() {}
func (Fold) op()    {}
func (Next) op()    {}

// Ends reports whether no event runs past the end of ops.
func Ends(ops []Op) bool {
	if len(ops) == 0 {
		return false
	}
	switch last := ops[len(ops)-1].(type) {
	case Do, Fork:
		return false
	case Branch:
		return !slices.ContainsFunc(last.Arms, func(arm []Op) bool { return !Ends(arm) })
	}
	return true
}
