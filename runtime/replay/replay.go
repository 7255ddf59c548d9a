// Package replay sends the dead letters of the state folder in again where they entered.
//
// One goroutine reads the file and sends it in rounds. Another takes each round that is acknowledged, and removes
// its letters. So a letter stays in the file until its record is delivered, or is a newer letter.
package replay

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/sink/deadletters"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

// Replayer makes the replays of a program, one at a time.
type Replayer struct {
	graph *flow.Graph
	file  *deadletters.Sink
	// exiting is closed when the program has drained or given up, so that no more acknowledgements come.
	exiting chan struct{}
	// running is held for reading by each replay.
	running sync.RWMutex
}

// New returns the Replayer of a graph that has not started.
func New(g *flow.Graph, file *deadletters.Sink) *Replayer {
	return &Replayer{graph: g, file: file, exiting: make(chan struct{})}
}

// Close ends any replay, once the graph has run. What was delivered by then leaves the file.
func (r *Replayer) Close() {
	close(r.exiting)
	r.running.Lock()
	defer r.running.Unlock()
}

// Replay is one pass through the file.
type Replay struct {
	*Replayer
	reading *deadletters.Reading
	// Sent is closed when nothing more will be sent, and Done when the Summary is final.
	Sent, Done chan struct{}
	// room has a token for each round that is not yet settled. acknowledged receives each round once it is delivered.
	room         chan struct{}
	acknowledged chan *round
	cancel       context.CancelCauseFunc

	mu      sync.Mutex
	summary Summary
	// failed and left become the groups of the summary.
	failed, left telemetry.Reasons
	// progressed is when a round was last acknowledged.
	progressed time.Time
	// hasSent says that a letter has been sent, and resumes that one was from input that goes on after a restart.
	hasSent, resumes bool
}

// roundsUnderWay is how many rounds may be unacknowledged. It bounds the memory, and the repeats after a kill.
const roundsUnderWay = 8

var errExiting = errors.New("the program ended before all was delivered")

// Start begins a replay, which sends no more once ctx ends. It gives deadletters.ErrBusy during another.
func (r *Replayer) Start(ctx context.Context) (*Replay, error) {
	r.running.RLock()
	// A letter may hold its record twice, as raw and as payload, and a bundle holds up to a megabyte of records.
	// Escapes make each of those longer.
	longestLetter := 8*r.graph.Limits.EventSize + 8<<20
	reading, err := r.file.Read(longestLetter)
	if err != nil {
		r.running.RUnlock()
		return nil, err
	}
	p := &Replay{
		Replayer: r, reading: reading, Sent: make(chan struct{}), Done: make(chan struct{}),
		room: make(chan struct{}, roundsUnderWay), acknowledged: make(chan *round, roundsUnderWay), progressed: time.Now(),
	}
	ctx, p.cancel = context.WithCancelCause(ctx)
	go func() {
		defer close(p.Sent)
		p.fail(p.send(ctx))
	}()
	go func() {
		defer r.running.RUnlock()
		defer close(p.Done)
		p.settleAll()
		p.finish()
	}()
	return p, nil
}

// Summary gives the figures so far.
func (p *Replay) Summary() Summary {
	p.mu.Lock()
	defer p.mu.Unlock()
	summary := p.summary
	summary.Failed = groupsOf(&p.failed)
	summary.Left = groupsOf(&p.left)
	return summary
}

// Standstill tells for how long nothing has been acknowledged.
func (p *Replay) Standstill() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	return time.Since(p.progressed)
}

// HasOnlyFiniteInput reports whether letters have been sent, and all came from input that does not resume, such as
// stdin.
func (p *Replay) HasOnlyFiniteInput() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.hasSent && !p.resumes
}

// Abort sends nothing more, and gives the reason in the Summary.
func (p *Replay) Abort(reason error) { p.fail(reason) }

// fail notes the first error that is not nil.
func (p *Replay) fail(err error) {
	if err == nil {
		return
	}
	p.cancel(err)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.summary.Error == "" && !p.summary.IsFinal {
		p.summary.Error = err.Error()
	}
}

// settleAll returns when every round is settled, or none can be any more.
func (p *Replay) settleAll() {
	sent := p.Sent // nil once it is closed
	for sent != nil || len(p.room) > 0 {
		select {
		case round := <-p.acknowledged:
			p.settle(round)
		case <-sent:
			sent = nil
		case <-p.exiting:
			for len(p.acknowledged) > 0 {
				p.settle(<-p.acknowledged)
			}
			if !isClosed(p.Sent) || len(p.room) > 0 {
				p.fail(errExiting)
			}
			return
		}
	}
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

// settle counts the letters of a round, and removes those that are dealt with.
func (p *Replay) settle(r *round) {
	var gone []deadletters.Span
	p.mu.Lock()
	p.progressed = time.Now()
	for i := range r.letters {
		leaves := p.count(&r.letters[i])
		if leaves {
			gone = append(gone, r.letters[i].span)
		}
	}
	p.mu.Unlock()
	p.fail(p.reading.Remove(gone))
	<-p.room
}

// count adds a letter to the summary, and reports whether it leaves the file. The caller holds the lock.
func (p *Replay) count(l *letter) (leaves bool) {
	switch {
	case l.unfit != "":
		p.left.Add(l.component, l.unfit, l.count, time.Now())
		return false
	case l.returned == nil:
		p.summary.Merged++
		return true
	}
	fate := p.graph.Unfollow(l.returned)
	if fate.Unfit != "" {
		p.left.Add(l.component, fate.Unfit, l.count, time.Now())
		return false
	}
	failed := min(fate.Failures, l.count)
	if failed > 0 {
		p.failed.Add(fate.Component, fate.Reason, failed, time.Now())
	}
	p.summary.Delivered += int64(l.count - failed)
	if l.returned.Way.HadMatches {
		p.summary.Redacted += int64(l.count - failed)
	}
	return !fate.Stays
}

func (p *Replay) finish() {
	p.cancel(nil)
	err := p.reading.Close()
	p.mu.Lock()
	defer p.mu.Unlock()
	if err != nil {
		p.summary.Warning = "the file keeps spaces where the delivered letters were, until the next replay: " + err.Error()
	}
	p.summary.IsFinal = true
	p.graph.Log.Info("replayed the dead letters",
		"delivered", p.summary.Delivered, "failed_again", p.summary.Failed.Total(), "left_in_place", p.summary.Left.Total())
}
