package telemetry

import (
	"container/list"
	"sync"
	"sync/atomic"
	"time"
)

// Traffic counts a component's events. After a drain, Received and Created add up to Sent, Filtered and
// Summarized, with the counters of dead letters and dropped events.
type Traffic struct {
	Received, Created, Sent, SentBytes, Filtered, Summarized atomic.Int64
}

// CountSent counts events that leave, with the size of their JSON.
func (t *Traffic) CountSent(events, bytes int) {
	t.Sent.Add(int64(events))
	t.SentBytes.Add(int64(bytes))
}

// Tally is one worker's part of a component's Traffic, until its batch ends.
type Tally struct{ Received, Created, Sent, Filtered, Summarized int64 }

// Account counts what became of one event. outcomes is how many events it led to that were sent, summarized or made
// dead letters: none means that it was filtered, and any beyond the first were created.
func (t *Tally) Account(outcomes int64) {
	if outcomes == 0 {
		t.Filtered++
	} else {
		t.Created += outcomes - 1
	}
}

// MoveTo adds the tally to the totals, and empties it.
func (t *Tally) MoveTo(total *Traffic) {
	addIfAny(&total.Received, t.Received)
	addIfAny(&total.Created, t.Created)
	addIfAny(&total.Sent, t.Sent)
	addIfAny(&total.Filtered, t.Filtered)
	addIfAny(&total.Summarized, t.Summarized)
	*t = Tally{}
}

// addIfAny skips an atomic add of 0, which would still contend with the other cores.
func addIfAny(total *atomic.Int64, n int64) {
	if n != 0 {
		total.Add(n)
	}
}

// epoch lets Waits keep monotonic times in atomic integers.
var epoch = time.Now()

// Waits times the goroutines that wait at one place.
type Waits struct {
	waiting atomic.Int64
	// moved is the time of the last progress: when a wait ended, or one began while nobody else was waiting.
	// total is the sum of the waits that have ended.
	moved, total atomic.Int64
}

// Begin starts a wait, and gives the argument for End.
func (w *Waits) Begin() (start time.Duration) {
	start = time.Since(epoch)
	waiting := w.waiting.Add(1)
	if waiting == 1 {
		w.moved.Store(int64(start))
	}
	return start
}

// End ends a wait.
func (w *Waits) End(start time.Duration) {
	end := time.Since(epoch)
	w.moved.Store(int64(end))
	w.waiting.Add(-1)
	w.total.Add(int64(end - start))
}

// Standstill gives how long somebody has waited while nobody got through.
func (w *Waits) Standstill() time.Duration {
	if w.waiting.Load() == 0 {
		return 0
	}
	return time.Since(epoch) - time.Duration(w.moved.Load())
}

// Backlog has the start times of unfinished work, such as unacknowledged batches, oldest first.
type Backlog struct {
	mu    sync.Mutex
	times list.List
}

// BacklogEntry stands for one piece of work in a Backlog.
type BacklogEntry struct{ element *list.Element }

// Add notes work that begins now.
func (b *Backlog) Add() BacklogEntry {
	b.mu.Lock()
	defer b.mu.Unlock()
	return BacklogEntry{b.times.PushBack(time.Now())}
}

// Remove notes that the work has finished.
func (b *Backlog) Remove(entry BacklogEntry) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.times.Remove(entry.element)
}

// RemoveThrough removes an entry and all older ones.
func (b *Backlog) RemoveThrough(entry BacklogEntry) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for entry.element.Prev() != nil {
		b.times.Remove(entry.element.Prev())
	}
	b.times.Remove(entry.element)
}

// Len counts the entries.
func (b *Backlog) Len() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.times.Len()
}

// Age gives the age of the oldest entry, or 0 if there is none.
func (b *Backlog) Age() time.Duration {
	b.mu.Lock()
	defer b.mu.Unlock()
	oldest := b.times.Front()
	if oldest == nil {
		return 0
	}
	return time.Since(oldest.Value.(time.Time))
}
