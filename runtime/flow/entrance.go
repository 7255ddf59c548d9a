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

// Entrance is a place where a replay sends dead letters back into the graph. It adds a branch to delivered for each
// batch that it makes, and blocks under back pressure. It reports false, and sends nothing, if that part of the graph
// has already shut down. One goroutine may use it at a time.
type Entrance func(letters []*Returned, delivered *ack.Ack) (isOpen bool)

// Address names an Entrance.
type Address struct {
	Component string
	At        deadletter.Place
	// Detail tells apart the entrances of one component. For AtSummary it names the summarize step. For AtPipeline it
	// names the source that feeds the pipeline, or is empty for any source.
	Detail string
}

// AddEntrance registers an Entrance while the graph is being wired. If the address is taken, it does nothing.
func (g *Graph) AddEntrance(address Address, entrance Entrance) {
	if g.entrances[address] == nil {
		g.entrances[address] = entrance
	}
}

// Entrance gives the Entrance at an address, or nil.
func (g *Graph) Entrance(address Address) Entrance { return g.entrances[address] }

// KeepRaw says that $raw is read in or behind some components, so that their dead letters must keep it.
func (g *Graph) KeepRaw(components ...string) {
	for _, name := range components {
		g.keepsRaw[name] = true
	}
}

// KeepsRaw reports whether KeepRaw has named a component.
func (g *Graph) KeepsRaw(component string) bool { return g.keepsRaw[component] }

// Door counts the users of something that shuts down when its last user leaves. The regular users are added while the
// graph is wired. A replay joins later with TryAdd, which fails once the shutdown has happened.
type Door struct {
	mu    sync.Mutex
	users int
}

// Add adds a regular user. The door must not have closed.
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

// Leave removes a user. If that was the last, the caller must shut down what the door guards.
func (d *Door) Leave() (wasLast bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.users--
	return d.users == 0
}

// Joinable is a target that a new sender, such as a replay, may attach to while the program runs.
type Joinable interface {
	// TryAttach adds a sender, unless the last has detached.
	TryAttach() (isOpen bool)
	Detach()
}

// doorway makes any Target Joinable. It counts its own senders, and stays attached to the wrapped Target as a single
// sender until the last of them has detached.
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

// EntranceOfEvents gives an Entrance for letters whose records are JSON events, and so need no format. It makes batches
// of them and hands those to push. It attaches to holder meanwhile, so that what push sends to cannot shut down.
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
			number, _ := g.SourceTypes.Known(letter.SourceType)
			if letter.Way.At == deadletter.AtSummary {
				number = event.SummaryType
			}
			for line, record := range letter.Records() {
				w.Release(event.Mark{})
				isEvent := letter.Scan(&w, &e, line, record)
				if !isEvent {
					continue
				}
				if b == nil {
					b = batch.New(batch.Lineage{Account: account, Order: event.Loose}, delivered.Retain())
				}
				e.Type = number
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

// NameToday follows the spec's renames from a component's name in a stored letter or event to its present name. A name
// that is still in use is not changed.
func (g *Graph) NameToday(name string) string {
	if g.byName[name] != nil {
		return name
	}
	return cmp.Or(state.HeirOf(name, g.Renamed), name)
}

// FindSummarizer updates the letter of a summary with the name that its summarize step has in this program. It leaves
// the letter alone if the step is gone.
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

// KeepMeta records which fields of $meta a source supplies. It is for drivers that leave out the fields that the spec
// does not read. Letters store the list, so that MetaLacking can compare it with that of a later spec.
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
