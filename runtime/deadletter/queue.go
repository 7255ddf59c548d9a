package deadletter

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/internal/batch"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

const (
	// stuckAfter is how long the sink may take nothing before it counts as stuck.
	stuckAfter = 3 * time.Second
	// While its sink is stuck, a queue grows to overflowFactor times its Limit. That lets workers finish the input
	// which they have already taken, and go on with input that has no letters.
	overflowFactor = 3
	// allowance is how many bytes all letters together may take beyond twice their records. After that, short records
	// are bundled, so that a flood of tiny bad records cannot fill the disk with envelopes.
	allowance = 6 << 20
)

// Config describes a Queue.
type Config struct {
	// Limit is how many bytes of letters may wait.
	Limit   int
	Account *budget.Account
	Reasons *telemetry.Reasons
	// IsLocal says that the letters stay in the state folder, and so have all that a replay needs. The
	// records of a flood then share letters.
	IsLocal bool
}

// Queue has the letters on their way to a sink. A letter delays the acknowledgement of its input, but does not keep
// that input's memory. So while the sink is stuck, the input that has no letters flows on.
type Queue struct {
	Config
	// spent is how much of the allowance is used.
	spent    atomic.Int64
	isJammed atomic.Bool

	mu      sync.Mutex
	changed sync.Cond
	batches []*batch.Batch
	bytes   int
	senders int
	isStuck bool
}

// NewQueue returns an empty queue.
func NewQueue(config Config) *Queue {
	q := &Queue{Config: config}
	q.changed.L = &q.mu
	return q
}

// affords reports whether a record may have a letter of its own, and if so charges the allowance. excess is how many
// bytes that letter takes beyond twice the record. It is negative for a long record, which restores the allowance.
func (q *Queue) affords(excess int) bool {
	if !q.IsLocal {
		return true
	}
	spent := q.spent.Load()
	if excess > 0 && spent >= allowance {
		return false
	}
	if excess > 0 || spent > 0 {
		q.spent.Add(int64(excess))
	}
	return true
}

func (q *Queue) update(change func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	change()
	q.announce()
}

// announce follows each change. The caller holds the lock.
func (q *Queue) announce() {
	q.isJammed.Store(q.isStuck && q.bytes >= q.Limit)
	q.changed.Broadcast()
}

// Attach adds a sender.
func (q *Queue) Attach() { q.update(func() { q.senders++ }) }

// Detach says that a sender has finished.
func (q *Queue) Detach() { q.update(func() { q.senders-- }) }

// IsJammed reports whether the queue is full and its sink stuck.
func (q *Queue) IsJammed() bool { return q.isJammed.Load() }

// AwaitRoom waits while the queue is jammed, or until ctx ends.
func (q *Queue) AwaitRoom(ctx context.Context) {
	if !q.IsJammed() {
		return
	}
	defer context.AfterFunc(ctx, func() { q.update(func() {}) })()
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.IsJammed() && ctx.Err() == nil {
		q.changed.Wait()
	}
}

func (q *Queue) push(b *batch.Batch) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.bytes >= overflowFactor*q.Limit || q.bytes >= q.Limit && !q.isStuck {
		q.changed.Wait()
	}
	q.batches = append(q.batches, b)
	q.bytes += b.Size()
	q.announce()
}

// Forward shares each batch with the sink, until the last sender has finished.
func (q *Queue) Forward(push func(*batch.Batch)) {
	for b := q.oldest(); b != nil; b = q.oldest() {
		size := b.Size()
		watchdog := time.AfterFunc(stuckAfter, func() {
			q.update(func() { q.isStuck = len(q.batches) > 0 })
		})
		push(b)
		watchdog.Stop()
		b.Finish()
		q.update(func() {
			q.batches[0] = nil
			q.batches = q.batches[1:]
			q.bytes -= size
			q.isStuck = false
		})
	}
}

func (q *Queue) oldest() *batch.Batch {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.batches) == 0 {
		if q.senders == 0 {
			return nil
		}
		q.changed.Wait()
	}
	return q.batches[0]
}
