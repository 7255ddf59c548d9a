package flow

import (
	"fmt"
	"strings"
	"sync"

	"github.com/pipec-dev/pipec/runtime/deadletter"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/scrub"
)

// Returned is a dead letter that has been sent in again.
type Returned struct {
	deadletter.Stored
	// Pipeline is the component behind the source at which the letter has entered, or empty.
	Pipeline string

	mu   sync.Mutex
	fate Fate
	// hasFailed and hasFailedCounted say that its record has failed where it entered: before a deduplicate, and after.
	hasFailed, hasFailedCounted bool
}

// Fate is what has become of a Returned letter. It is final once that is acknowledged.
type Fate struct {
	// Stays says that the letter must stay in the file as it is.
	Stays bool
	// Unfit, if not empty, is why it could not enter.
	Unfit string
	// Failures counts the times that its records have failed again. Component and Reason are those of the first.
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

// Scan makes e one of the letter's records, which must be an event. If it is none, the letter is refused.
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

// RefuseIfLacking leaves the letter in the file if today's rules would keep a field that it has lost.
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

// NoteFiltered hears that one of the letter's events has come to no output. That is no delivery if its steps
// have judged it by redacted text.
func (r *Returned) NoteFiltered() {
	if r.Way.HadMatches {
		r.Refuse("a step filtered it, perhaps only because it is redacted")
	}
}

// runReturned is a stage's step for an event that has come from a dead letter.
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

// noteFailure takes a letter that a record has led to, and reports whether that must be written. The very same
// record needs only one, and none if this letter says the same.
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

// returns has the letters that are under way. Their events may be copied and regrouped, so each letter is known by
// a number that its Origin keeps: a negative Start, which has no other use in an Origin without an Input.
type returns struct {
	mu      sync.Mutex
	last    int64
	letters map[int64]*Returned
}

// Follow gives a letter that is ready for an Entrance. Unfollow must end it.
func (g *Graph) Follow(stored deadletter.Stored) *Returned {
	g.returns.mu.Lock()
	defer g.returns.mu.Unlock()
	g.returns.last--
	r := &Returned{Stored: stored}
	r.Origin.Start = g.returns.last
	r.Origin.Resumes = true // the letter is about to go, so a step must save what it keeps of it
	g.returns.letters[r.Origin.Start] = r
	return r
}

// Unfollow gives the fate of a letter that has been acknowledged.
func (g *Graph) Unfollow(r *Returned) Fate {
	g.returns.mu.Lock()
	delete(g.returns.letters, r.Origin.Start)
	g.returns.mu.Unlock()
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.fate
}

// of gives the letter that an event came from, or nil.
func (r *returns) of(origin *event.Origin) *Returned {
	if origin.Start >= 0 {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.letters[origin.Start]
}
