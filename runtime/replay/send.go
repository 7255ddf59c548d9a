package replay

import (
	"context"
	"errors"
	"io"

	"github.com/pipec-dev/pipec/runtime/ack"
	"github.com/pipec-dev/pipec/runtime/deadletter"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/sink/deadletters"
)

// A round ends at so many letters, or at a size: roundSize, or a part of limits.memory if that is less.
const (
	roundLetters  = 1024
	roundSize     = 512 << 10
	roundFraction = 128
)

// Why a letter is left in place, besides the errors of deadletter.Parse.
const (
	tooLong      = "the line is far longer than limits.event_size"
	noComponent  = "this program has no such component, or its input comes another way: if it has a new name, add that to renamed in the spec"
	noSummarize  = "the summarize step that made it has changed, or is gone"
	lacksPayload = "the spec now reads $raw, which the letter did not keep"
	hasFinished  = "that part of the program has finished: stop the program, and run it with --replay"
)

var errStopping = errors.New("the program was told to stop")

// round is letters that are acknowledged together, in the file's order.
type round struct {
	letters []letter
	// addresses has the entrances in the order of their first letters.
	addresses []flow.Address
	bound     map[flow.Address][]*flow.Returned
}

// letter is a line of the file, in one of three states. If unfit has a reason, it cannot be sent. If returned is set,
// it has been sent. Otherwise an earlier letter of the round has the same record, and was sent for both.
type letter struct {
	span      deadletters.Span
	component string
	count     int
	unfit     string
	returned  *flow.Returned
}

// record identifies a record, so that it is sent once even if an unroll or a fork has made several letters of it.
type record struct {
	entry     uint64
	address   flow.Address
	isCounted bool
	text      string
}

func (p *Replay) send(ctx context.Context) error {
	w := p.graph.NewWorkspace()
	for {
		select {
		case p.room <- struct{}{}:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		r := &round{bound: map[flow.Address][]*flow.Returned{}}
		err := context.Cause(ctx)
		if err == nil && p.graph.Stopping.Err() != nil {
			err = errStopping
		}
		if err == nil {
			err = p.fill(r, &w)
		}
		p.dispatch(r)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// fill reads the letters of a round.
func (p *Replay) fill(r *round, w *event.Workspace) error {
	seen := map[record]bool{}
	room := min(roundSize, p.graph.Limits.Memory/roundFraction+1)
	for room > 0 && len(r.letters) < roundLetters {
		line, err := p.reading.Next()
		if err != nil {
			return err
		}
		room -= int64(len(line.Text))
		stored, address, unfit := p.inspect(w, line)
		l := letter{span: line.Span, component: stored.Component, count: stored.Count, unfit: unfit}
		id := record{stored.Way.Entry, address, stored.Way.IsCounted, stored.Text}
		if unfit == "" && (id.entry == 0 || !seen[id]) {
			seen[id] = true
			l.returned = p.graph.Follow(stored)
			r.bind(address, l.returned)
			p.noteSent(stored.Way)
		}
		r.letters = append(r.letters, l)
	}
	return nil
}

func (r *round) bind(address flow.Address, letter *flow.Returned) {
	if r.bound[address] == nil {
		r.addresses = append(r.addresses, address)
	}
	r.bound[address] = append(r.bound[address], letter)
}

func (p *Replay) noteSent(way deadletter.Way) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.hasSent = true
	p.resumes = p.resumes || !way.IsFinite
}

// inspect gives the letter of a line and where it must go, or why it cannot.
func (p *Replay) inspect(w *event.Workspace, line deadletters.Line) (stored deadletter.Stored, address flow.Address, unfit string) {
	if line.Text == nil {
		return deadletter.Stored{Count: 1}, address, tooLong
	}
	stored, err := deadletter.Parse(w, line.Text)
	if err != nil {
		return stored, address, err.Error()
	}
	stored.Component = p.graph.NameToday(stored.Component)
	stored.Origin.Source = p.graph.NameToday(stored.Origin.Source)
	if stored.Way.At == deadletter.AtSummary {
		p.graph.FindSummarizer(&stored)
	}
	lacking := p.graph.MetaLacking(&stored)
	address = p.addressOf(&stored)
	isSummary := address.At == deadletter.AtSummary || address.At == deadletter.AtOldSummary
	isKnown := p.graph.Entrance(address) != nil
	switch {
	case !isKnown && isSummary:
		unfit = noSummarize
	case !isKnown:
		unfit = noComponent
	case stored.Way.LacksPayload && p.graph.KeepsRaw(stored.Component):
		unfit = lacksPayload
	case lacking != "" && address.At != deadletter.AtSink:
		unfit = "the spec now reads $meta." + lacking + ", which the letter did not keep"
	}
	return stored, address, unfit
}

func (p *Replay) addressOf(stored *deadletter.Stored) flow.Address {
	address := flow.Address{Component: stored.Component, At: stored.Way.At, Detail: stored.Way.Step}
	viaItsSource := flow.Address{Component: stored.Component, At: deadletter.AtPipeline, Detail: stored.Origin.Source}
	if address.At == deadletter.AtPipeline && p.graph.Entrance(viaItsSource) != nil {
		return viaItsSource
	}
	return address
}

// dispatch sends the letters of a round, which is acknowledged once they are all dealt with.
func (p *Replay) dispatch(r *round) {
	delivered := ack.New(func() { p.acknowledged <- r })
	defer delivered.Settle()
	for _, address := range r.addresses {
		isOpen := p.graph.Entrance(address)(r.bound[address], delivered)
		if isOpen {
			continue
		}
		for _, letter := range r.bound[address] {
			letter.Refuse(hasFinished)
		}
	}
}
