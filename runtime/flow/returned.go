package flow

import (
	"fmt"
	"strings"
	"sync"

	"github.com/pipec-dev/pipec/runtime/deadletter"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/scrub"
)

// Returned is a dead letter that a replay has sent back into the graph.
type Returned struct {
	deadletter.Stored
	// Pipeline names the pipeline that the letter's source feeds. It is empty if the letter did not enter through a
	// source.
	Pipeline string

	mu   sync.Mutex
	fate Fate
	// hasFailed says that the record has failed again in the same place, before any deduplicate noted it.
	// hasFailedCounted says the same for a failure after that. Each kind of failure needs only one letter.
	hasFailed, hasFailedCounted bool
}

// Fate is what has become of a Returned letter. It is final once the letter's events are acknowledged.
type Fate struct {
	// Stays says that the letter must stay in the file as it is.
	Stays bool
	// Unfit, if not empty, is the reason why the letter could not be replayed.
	Unfit string
	// Failures counts the times that the letter's records have failed again. Component and Reason describe the first
	// time.
	Failures          int
	Component, Reason string
}

// Refuse leaves the letter in the file, for a reason that quotes no value.
func (r *Returned) Refuse(reason string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.fate.Stays = true
	r.fate.Unfit = reason
}

// Scan parses one of the letter's records into e. If the record is not a JSON object, it refuses the letter.
func (r *Returned) Scan(w *event.Workspace, e *event.Event, line int64, record string) (isEvent bool) {
	*e = event.Event{}
	record = strings.TrimSpace(record)
	if strings.HasPrefix(record, "{") {
		end, err := w.Scan(e, record)
		isEvent = err == nil && end == len(record)
	}
	if !isEvent {
		r.Refuse("its record is no JSON object within limits.depth")
		return false
	}
	e.SetRaw(r.Payload(record))
	e.Origin = &r.Origin
	e.Line = line
	return true
}

// RefuseIfLacking leaves the letter in the file if scrubbing has removed a field that the present spec needs.
func (r *Returned) RefuseIfLacking(w *event.Workspace, rules *scrub.Rules) (isRefused bool) {
	if r.Way.Lacks == "" {
		return false
	}
	needed := rules.Needed(w, r.Way.Lacks)
	if needed != "" {
		r.Refuse(fmt.Sprintf("the spec now needs the field %q, which scrubbing has removed: to send it anyway, delete its replay.lacks", needed))
	}
	return needed != ""
}

// NoteFiltered is called when a step has filtered out one of the letter's events. That normally counts as delivery. But
// a redacted letter stays in the file, since the step might have passed the original value.
func (r *Returned) NoteFiltered() {
	if r.Way.HadMatches {
		r.Refuse("a step filtered it, perhaps only because it is redacted")
	}
}

// runReturned runs a stage's step on a replayed event. In the component where the letter entered, it also checks that
// scrubbing has not changed the outcome.
func (w *Worker) runReturned(step Step, e *event.Event) {
	returned := w.Component.Graph.returns.of(e.Origin)
	name := w.Component.Name
	if returned == nil || name != returned.Component && name != returned.Pipeline {
		step(e)
		return
	}
	isRefused := name == returned.Component && returned.RefuseIfLacking(&w.Workspace, w.entry.Rules)
	if isRefused {
		return
	}
	before := w.Outcomes
	step(e)
	if w.Outcomes == before {
		returned.NoteFiltered()
	}
}

// isAt reports whether a new letter is from the place at which this one entered.
func (r *Returned) isAt(letter *deadletter.Letter) bool {
	return letter.Component.Name == r.Component && letter.Way.At == r.Way.At && letter.Way.Step == r.Way.Step
}

// noteFailure records that the replayed letter has led to a new letter, and reports whether the new one must be
// written. If the same record fails in the same place, only its first new letter is written. If even the reason is
// the same, none is written, and the old letter stays in the file.
func (r *Returned) noteFailure(letter *deadletter.Letter) (isNews bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.fate.Failures == 0 {
		r.fate.Component = letter.Component.Name
		r.fate.Reason = strings.Clone(letter.Reason)
	}
	r.fate.Failures++
	if !r.isAt(letter) || r.Count > 1 || letter.Text != r.Text {
		return true
	}
	hasFailed := &r.hasFailed
	if letter.Way.IsCounted {
		hasFailed = &r.hasFailedCounted
	}
	if *hasFailed {
		return false
	}
	*hasFailed = true
	saysTheSame := letter.Way.IsCounted == r.Way.IsCounted && (letter.Reason == r.Reason || letter.Detail == r.Reason)
	r.fate.Stays = r.fate.Stays || saysTheSame
	return !saysTheSame
}

// returns has the replayed letters that are not yet acknowledged. Events are copied and regrouped on their way, so an
// event finds its letter by a key in its Origin: a negative Start. Start has no other use in an Origin without an
// Input.
type returns struct {
	mu      sync.Mutex
	last    int64
	letters map[int64]*Returned
}

// Follow registers a stored letter as being replayed, and gives it in the form that an Entrance takes. The caller must
// call Unfollow once it is acknowledged.
func (g *Graph) Follow(stored deadletter.Stored) *Returned {
	g.returns.mu.Lock()
	defer g.returns.mu.Unlock()
	g.returns.last--
	r := &Returned{Stored: stored}
	r.Origin.Start = g.returns.last
	r.Origin.Resumes = true // the letter will leave the file, so a stateful step must save what it takes from it
	g.returns.letters[r.Origin.Start] = r
	return r
}

// Unfollow forgets a replayed letter that has been acknowledged, and gives its fate.
func (g *Graph) Unfollow(r *Returned) Fate {
	g.returns.mu.Lock()
	delete(g.returns.letters, r.Origin.Start)
	g.returns.mu.Unlock()
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.fate
}

// isReplayed reports whether an origin is that of a letter which Follow has registered.
func isReplayed(origin *event.Origin) bool { return origin.Start < 0 }

// of gives the letter that an event came from, or nil.
func (r *returns) of(origin *event.Origin) *Returned {
	if !isReplayed(origin) {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.letters[origin.Start]
}
