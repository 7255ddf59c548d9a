package admin

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

// State says in a word or two how a component is doing.
type State string

// The states, from the worst to the best.
const (
	Stalled State = "stalled"
	Failing State = "failing"
	Warning State = "warning"
	// Blocked is a source that can take no input.
	Blocked State = "blocked"
	// HasLetters is a component that has made dead letters since the start.
	HasLetters State = "dead letters"
	// HeldUp is a component for which a sender waits. The cause is further downstream, so it is not itself in trouble.
	HeldUp State = "held up"
	OK     State = "ok"
)

// troubledStates has the states that put a component ahead of the others. A fault comes before what may be its effect.
var troubledStates = []State{Stalled, Failing, Warning, Blocked, HasLetters}

// rank is a state's place in troubledStates. All other states share the place after the last.
func (s State) rank() int {
	if !s.IsTrouble() {
		return len(troubledStates)
	}
	return slices.Index(troubledStates, s)
}

// IsTrouble reports whether an operator should look at a component in this state.
func (s State) IsTrouble() bool { return slices.Contains(troubledStates, s) }

// Health is what the status page and pipec top say of one component, besides its counts.
type Health struct {
	Name string `json:"name"`
	// Label is the name as it is shown.
	Label string `json:"label"`
	State State  `json:"state"`
	// Problems has a sentence for each thing that is wrong.
	Problems []string `json:"problems,omitempty"`
}

// HealthOf describes components in the order in which an operator reads them: those in trouble first, and then in the
// order of flow.
func HealthOf(components []telemetry.ComponentStatus) []Health {
	var all []Health
	for _, c := range components {
		health := Health{Name: c.Name, Label: c.Name, State: stateOf(c), Problems: problemsOf(c)}
		if c.Name == flow.LettersName {
			// This component counts only what goes to the state folder's file, which may be less than all letters.
			health.Label = "dead-letter file"
		}
		all = append(all, health)
	}
	place := placesInFlow(components)
	slices.SortStableFunc(all, func(a, b Health) int {
		return cmp.Or(cmp.Compare(a.State.rank(), b.State.rank()), cmp.Compare(place[a.Name], place[b.Name]))
	})
	return all
}

func stateOf(c telemetry.ComponentStatus) State {
	switch {
	case c.Stalled:
		return Stalled
	case c.Error != "":
		return Failing
	case c.Reading && c.Blocked:
		return Blocked
	case len(c.Warnings) > 0 || len(c.Lost) > 0:
		return Warning
	case c.DeadLetters > 0:
		return HasLetters
	case c.Blocking:
		return HeldUp
	}
	return OK
}

func problemsOf(c telemetry.ComponentStatus) (problems []string) {
	if c.Error != "" {
		problems = append(problems, c.Error)
	} else if c.Stalled {
		problems = append(problems, "it takes no events, and its destination has reported no error")
	}
	if c.Reading && c.Blocked {
		problems = append(problems, "it can take no input, since what it feeds takes none")
	}
	problems = append(problems, c.Warnings...)
	for _, things := range slices.Sorted(maps.Keys(c.Lost)) {
		problems = append(problems, fmt.Sprintf("it has lost %s: %s", things, humanize.Comma(c.Lost[things])))
	}
	return problems
}
