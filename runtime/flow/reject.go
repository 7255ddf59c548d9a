package flow

import (
	"github.com/pipec-dev/pipec/runtime/deadletter"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/batch"
	"github.com/pipec-dev/pipec/runtime/scrub"
	"github.com/pipec-dev/pipec/runtime/telemetry"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Dead letters that wait for their sink may take limits.memory divided by letterFraction.
const letterFraction = 16

// DeadLetterFile sends the dead letters of the components that are added after it to the state folder's file.
func (g *Graph) DeadLetterFile(file Target) {
	g.sendLettersTo(file, true)
	g.fileLetters = g.letters
	g.letterFile = file.Owners()[0]
}

// DeadLetters sends the dead letters of the components that are added after it to a sink. What that sink
// rejects goes where dead letters went before.
func (g *Graph) DeadLetters(sink Target) {
	g.sendLettersTo(sink, false)
	g.letterSinks = append(g.letterSinks, sink.Owners()...)
}

// letterPlaces tells the status where the dead letters are. It names their sinks, and adds the state folder's file if
// there is no such sink, or if the file has received a letter.
func (g *Graph) letterPlaces() (places []string) {
	for _, sink := range g.letterSinks {
		places = append(places, sink.Name)
	}
	if places == nil || g.letterFile.Received.Load() > 0 {
		places = append(places, g.DeadLetterPath)
	}
	return places
}

func (g *Graph) sendLettersTo(sink Target, isFile bool) {
	queue := deadletter.NewQueue(deadletter.Config{
		Limit:   max(int(g.Limits.Memory/letterFraction), 1),
		Account: g.Memory.Aside(),
		Reasons: &g.reasons,
		IsLocal: isFile,
	})
	g.letters = queue
	g.hold(queue)
	sink.Attach()
	g.Go(func() {
		defer sink.Detach()
		// Only the last queue that was added can be tapped. If that is a sink's, the file's queue has the records
		// that are withheld from the sink, and a tap must not show them either.
		isTappable := queue == g.letters
		queue.Forward(func(b *batch.Batch) {
			if isTappable {
				g.letterTaps.OfferToTaps(b.Events)
			}
			sink.Push(b)
		})
	})
}

// Letters gives the queue that the dead letters of a component would go to, if it were added now.
func (g *Graph) Letters() *deadletter.Queue { return g.letters }

// DeadLetterCount is the number of dead letters so far.
func (g *Graph) DeadLetterCount() (count int64) {
	for _, c := range g.components {
		count += c.Counter(telemetry.DeadLetters).Count()
	}
	return count
}

// Failed reports whether an expression has failed on the event. If so, it makes the event a dead letter. at is the
// step's place in the spec.
func (w *Worker) Failed(e *event.Event, at string) bool {
	return w.HasFailed() && w.rejectFailure(e, at)
}

// rejectFailure is the slow path of Failed, kept separate so that Failed is inlined. It always gives true.
func (w *Worker) rejectFailure(e *event.Event, at string) bool {
	w.Reject(e, at+": "+w.TakeFailure())
	return true
}

// Admits reports whether an event fits a topic's type, and makes it a dead letter if not.
func (w *Worker) Admits(e *event.Event, topic string, t *value.Type) bool {
	violation := w.Violation(e.This(), t, func(name string) value.Value { return w.Field(e, name) })
	if violation != "" {
		w.Reject(e, "does not fit the #event of topic "+topic+": "+violation)
	}
	return violation == ""
}

// Reject makes a dead letter of the current event, in the form in which it entered the component. The reason must not
// quote its values.
func (w *Worker) Reject(e *event.Event, reason string) { w.RejectOnPurpose(e, reason, "") }

// RejectOnPurpose is Reject for a fail step. text may quote the event's values, and is the reason in a letter that has
// the record. Logs, the status and a letter without the record get cause, which must not quote any.
func (w *Worker) RejectOnPurpose(e *event.Event, cause, text string) {
	// A deduplicate may drop later events as repeats of this one. Their acknowledgement must then wait for this
	// letter too, so it is tied to the worker's ordered Ack and not only to that of its own input.
	w.letterOwed = w.owed
	defer w.Release(w.Mark())
	letter := deadletter.Letter{Origin: e.Origin, Line: e.Line, Record: w.recordOf(e), Reason: cause, Detail: text}
	letter.Way = w.wayOf(e, &letter.Record)
	w.addLetter(letter, w.isRemembered())
}

// RejectRecord makes a dead letter of input that never became an event.
func (w *Worker) RejectRecord(origin *event.Origin, line int64, record scrub.Record, way deadletter.Way, reason string) {
	w.addLetter(deadletter.Letter{Origin: origin, Line: line, Record: record, Way: way, Reason: reason}, false)
}

// addLetter composes a dead letter. isRemembered says that a deduplicate has noted the event.
//
// While the letters' queue is jammed (full, with its sink stuck), the letter of a request is not queued: the request
// is refused, so that its sender tries again. That is not done for a remembered event, whose second copy would be
// dropped. Input that cannot be refused is paused instead, by its reader, which watches the batch's HasLetters.
func (w *Worker) addLetter(letter deadletter.Letter, isRemembered bool) {
	w.Outcomes++
	letter.Component = w.Component.Component
	letter.Way.IsFinite = !letter.Origin.Resumes
	letter.Way.MetaFields = w.Component.Graph.keptMeta[letter.Origin.Source]
	returned := w.Component.Graph.returns.of(letter.Origin)
	if returned != nil {
		isHandled := w.failAgain(returned, &letter)
		if isHandled {
			return
		}
	}
	// A withheld letter is split: the sink gets it without its record, and the state folder's file gets all of it.
	isSplit := letter.IsWithheld && w.withheld != nil
	isJammed := w.letterQueue.IsJammed() || isSplit && w.Component.Graph.fileLetters.IsJammed()
	receipt := letter.Origin.Receipt
	if receipt != nil {
		receipt.DeadLetters.Add(1)
	}
	if receipt != nil && !isRemembered && isJammed {
		receipt.Refused.Store(true)
		return
	}
	if receipt == nil && w.input.HasLetters != nil {
		w.input.HasLetters.Store(true)
	}
	if isSplit {
		w.letters.AddWithoutRecord(letter)
		w.withheld.AddCopy(letter)
	} else {
		w.letters.Add(letter)
	}
	if w.letters.IsFull() || isSplit && w.withheld.IsFull() {
		w.flush()
	}
}
