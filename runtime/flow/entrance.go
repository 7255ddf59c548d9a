package flow

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/pipec-dev/pipec/runtime/ack"
	"github.com/pipec-dev/pipec/runtime/deadletter"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/batch"
	"github.com/pipec-dev/pipec/runtime/scrub"
	"github.com/pipec-dev/pipec/runtime/state"
)

// Entrance sends dead letters in again, with new branches of an Ack. It blocks while the way is full, and
// reports false if its part of the program has finished. One goroutine may use it at a time.
type Entrance func(letters []*Returned, delivered *ack.Ack) (isOpen bool)

// Address names an Entrance.
type Address struct {
	Component string
	At        deadletter.Place
	// Detail is the summarize AtSummary. AtPipeline it is the source that feeds the pipeline, or empty for any.
	Detail string
}

// AddEntrance is for use while the graph is being wired. The first at an address counts.
func (g *Graph) AddEntrance(address Address, entrance Entrance) {
	if g.entrances[address] == nil {
		g.entrances[address] = entrance
	}
}

// Entrance gives the one at an address, or nil.
func (g *Graph) Entrance(address Address) Entrance { return g.entrances[address] }

// KeepRaw says that $raw is read in or behind some components, so that their dead letters must keep it.
func (g *Graph) KeepRaw(components ...string) {
	for _, name := range components {
		g.keepsRaw[name] = true
	}
}

// KeepsRaw reports whether KeepRaw has named a component.
func (g *Graph) KeepsRaw(component string) bool { return g.keepsRaw[component] }

// Door lets a replay use something for as long as its own users keep it open, and no longer.
type Door struct {
	mu    sync.Mutex
	users int
}

// Add adds one of the usual users.
func (d *Door) Add() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.users++
}

// TryAdd adds a user, unless the last has left.
func (d *Door) TryAdd() (isOpen bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.users > 0 {
		d.users++
	}
	return d.users > 0
}

// Leave ends a use.
func (d *Door) Leave() (wasLast bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.users--
	return d.users == 0
}

// Joinable is what a sender may attach to while the program runs.
type Joinable interface {
	// TryAttach adds a sender, unless the last has detached.
	TryAttach() (isOpen bool)
	Detach()
}

// doorway is a Target that is Joinable. It is one sender to its own Target, until its last has left.
type doorway struct {
	Target
	door Door
}

func (g *Graph) newDoorway(target Target) *doorway {
	target.Attach()
	d := &doorway{Target: target}
	g.hold(d)
	return d
}

func (d *doorway) Attach() { d.door.Add() }

func (d *doorway) TryAttach() bool { return d.door.TryAdd() }

func (d *doorway) Detach() {
	wasLast := d.door.Leave()
	if wasLast {
		d.Target.Detach()
	}
}

// EntranceOfEvents gives the Entrance for letters whose records are events. push works while holder is open.
func (g *Graph) EntranceOfEvents(holder Joinable, push func(*batch.Batch)) Entrance {
	account := g.Memory.Aside()
	return func(letters []*Returned, delivered *ack.Ack) bool {
		isOpen := holder.TryAttach()
		if !isOpen {
			return false
		}
		defer holder.Detach()
		w := g.NewWorkspace()
		var b *batch.Batch
		var e event.Event
		send := func() {
			b.Seal()
			push(b)
			b.Finish()
			b = nil
		}
		for _, letter := range letters {
			for line, record := range letter.Records() {
				w.Release(event.Mark{})
				isEvent := letter.Scan(&w, &e, line, record)
				if !isEvent {
					continue
				}
				if b == nil {
					b = batch.New(batch.Lineage{Account: account, Order: event.Loose}, delivered.Retain())
				}
				b.Add(&e)
				b.Entries = append(b.Entries, scrub.Entry{JSON: b.Events[len(b.Events)-1].JSON, IsExempt: letter.Way.IsCounted})
				if b.Size() >= batch.MaxSize {
					send()
				}
			}
		}
		if b != nil {
			send()
		}
		return true
	}
}

// NameToday gives the name that a component has now. One that still exists keeps its own.
func (g *Graph) NameToday(name string, renamed []state.Rename) string {
	if g.byName[name] != nil {
		return name
	}
	return cmp.Or(state.HeirOf(name, renamed), name)
}

// FindSummarizer makes the letter of a summary name its step as this program does, if the step is still there.
func (g *Graph) FindSummarizer(letter *deadletter.Stored) {
	c := g.byName[letter.Component]
	if c == nil {
		return
	}
	i := slices.IndexFunc(c.summarizers, func(id state.StepID) bool { return id.Owns(letter.Way.Step) })
	if i >= 0 {
		letter.Way.Step = c.summarizers[i].Name()
		letter.Origin.Place = c.placeOfSummaries(c.summarizers[i])
	}
}

// KeepMeta says which fields of $meta a source's driver supplies, where that depends on what the spec reads.
func (g *Graph) KeepMeta(source string, fields []string) {
	g.keptMeta[source] = strings.Join(fields, ",")
}

// MetaLacking gives a field of $meta that the spec reads now, and did not when a letter was written, or "".
func (g *Graph) MetaLacking(letter *deadletter.Stored) string {
	for field := range strings.SplitSeq(g.keptMeta[letter.Origin.Source], ",") {
		wasKept := slices.Contains(strings.Split(letter.Way.MetaFields, ","), field)
		if !wasKept && !letter.Origin.Meta.Field(field).Exists() {
			return field
		}
	}
	return ""
}
