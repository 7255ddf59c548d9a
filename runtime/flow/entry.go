package flow

import (
	"strings"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/batch"
	"github.com/pipec-dev/pipec/runtime/scrub"
)

// largeEntry is the size from which an entry is copied once, not into each batch that its event unrolls into.
const largeEntry = batch.MaxSize / 4

// Scrubbed gives the steps with which events enter a pipeline, or leave a summarize, the rules for their dead letters.
func Scrubbed(rules *scrub.Rules, steps Steps) Steps {
	return func(w *Worker) Step {
		w.scrub = rules
		return steps(w)
	}
}

// Enter notes an event as it is now, for the dead letter that it may become, and gives the note.
func (w *Worker) Enter(e *event.Event, tag string, rules *scrub.Rules) *scrub.Entry {
	w.entries++
	// A struct literal would be built on the stack and then copied, which costs several times as much.
	entry := &w.entry
	entry.JSON = e.JSON
	entry.Raw = e.Raw
	entry.Tag = tag
	entry.Rules = rules
	entry.ID = w.firstID + w.entries
	entry.IsCounted = false
	entry.IsExempt = false
	entry.AtSource = false
	entry.InWorkspace = !e.IsVerbatim()
	return entry
}

// Entry gives the note of the event in hand.
func (w *Worker) Entry() *scrub.Entry { return &w.entry }

// enterFrom notes an event of a stage's input. One from an earlier stage of the pipeline brings its entry along.
func (w *Worker) enterFrom(input *batch.Batch, index int) {
	if len(input.Entries) == 0 {
		w.Enter(&input.Events[index], "", w.scrub)
		return
	}
	w.entries++
	w.entry = input.Entries[index]
	if w.scrub != nil {
		w.entry.Rules = w.scrub // only a replay brings entries to the stage at which events enter
	}
}

// recordOf gives what the dead letter of the event in hand holds. Sinks and feeds note no entries, since they
// do not change their events.
func (w *Worker) recordOf(e *event.Event) scrub.Record {
	if w.entries == 0 {
		unchanged := scrub.Entry{JSON: e.JSON}
		return unchanged.Record(&w.Workspace)
	}
	return w.entry.Record(&w.Workspace)
}

// RedactRaw applies a redact step to $raw. It must run before the event itself is redacted.
func (w *Worker) RedactRaw(redaction scrub.Redaction, e *event.Event) {
	scrub.RedactRaw(&w.Workspace, redaction, e)
}

// addEntry sends the worker's entry along with the event that was last added to the batch. A batch needs no
// entries for as long as they would say no more than its events.
func (o *Outlet) addEntry() {
	w, b := o.worker, o.batch
	last := len(b.Events) - 1
	if len(b.Entries) == 0 && w.entry.IsOnly(b.Events[last].JSON) {
		o.lastEntry = w.entries
		return
	}
	for _, earlier := range b.Events[len(b.Entries):last] {
		b.Entries = append(b.Entries, scrub.Entry{JSON: earlier.JSON})
	}
	if w.entry.InWorkspace && len(w.entry.JSON) >= largeEntry {
		// The source has paid in advance for the copies of a very large record.
		w.entry.JSON = strings.Clone(w.entry.JSON)
		w.entry.InWorkspace = false
	}
	entry := w.entry
	if entry.InWorkspace {
		entry.JSON = o.keptEntry()
		entry.InWorkspace = false
	}
	b.Entries = append(b.Entries, entry)
	o.lastEntry = w.entries
}

// keptEntry gives the entry's JSON in memory that lives as long as the batch. It copies only what that lacks.
func (o *Outlet) keptEntry() string {
	w, b := o.worker, o.batch
	if len(b.Entries) > 0 && o.lastEntry == w.entries {
		return b.Entries[len(b.Entries)-1].JSON
	}
	sent := b.Events[len(b.Events)-1].JSON
	if sent == w.entry.JSON {
		return sent
	}
	return b.Store(w.entry.JSON)
}
