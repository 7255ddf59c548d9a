package flow

import (
	"strings"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/batch"
	"github.com/pipec-dev/pipec/runtime/scrub"
)

// largeEntry is the size from which an entry's JSON is copied to the heap once. A smaller one is copied into each batch
// that needs it, which would be many copies for a large event that is unrolled.
const largeEntry = batch.MaxSize / 4

// Scrubbed wraps the first steps of a pipeline, or the first behind a summarize. The dead letters of the events that
// enter there are scrubbed by rules.
func Scrubbed(rules *scrub.Rules, steps Steps) Steps {
	return func(w *Worker) Step {
		w.scrub = rules
		return steps(w)
	}
}

// Enter remembers an event as it is now, before any step changes it, since a dead letter holds that form. tag is its
// source type as JSON, or empty. The returned entry is the worker's only one, and the next call overwrites it.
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

// Entry gives the entry of the event that is being processed.
func (w *Worker) Entry() *scrub.Entry { return &w.entry }

// enterFrom sets the entry for one event of a stage's input. An event from an earlier stage of the same pipeline keeps
// the entry that it had there. Any other event enters the pipeline here.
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

// recordOf gives the record for the dead letter of the event that is being processed. The workers of sinks and feeds
// never call Enter, since they do not change their events, so their letters hold the event itself.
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

// addEntry stores the worker's entry in the batch, beside the event that was last added, so that a later stage can make
// its dead letter. While every entry would only repeat its event, the batch stores none. The first entry that differs
// fills in the earlier ones.
func (o *Outlet) addEntry() {
	w := o.worker
	b := o.batch
	last := len(b.Events) - 1
	if len(b.Entries) == 0 && w.entry.IsOnly(b.Events[last].JSON) {
		o.lastEntry = w.entries
		return
	}
	for _, earlier := range b.Events[len(b.Entries):last] {
		b.Entries = append(b.Entries, scrub.Entry{JSON: earlier.JSON})
	}
	if w.entry.InWorkspace && len(w.entry.JSON) >= largeEntry {
		// This copy is not charged to the memory budget: the source charged for it when it admitted the record.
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

// keptEntry gives the entry's JSON in memory that lives as long as the batch. It avoids a copy if the batch already has
// that text, as its previous entry or as the event itself.
func (o *Outlet) keptEntry() string {
	w := o.worker
	b := o.batch
	if len(b.Entries) > 0 && o.lastEntry == w.entries {
		return b.Entries[len(b.Entries)-1].JSON
	}
	sent := b.Events[len(b.Events)-1].JSON
	if sent == w.entry.JSON {
		return sent
	}
	return b.Store(w.entry.JSON)
}
