package deduplicate

import (
	"encoding/binary"
	"errors"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pipec-dev/pipec/runtime/ack"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/internal/frame"
	"github.com/pipec-dev/pipec/runtime/state"
	"github.com/pipec-dev/pipec/runtime/step/internal/keeper"
)

// Step is one deduplicate step. It keeps the keys of its workers across restarts, as far as they came from input
// that resumes.
//
// A section of its journal has the seed and the number of workers, and then for some batches: the worker, the
// places of the records, and the passes.
type Step struct {
	config    Config
	component *flow.Component
	lanes     []*Seen
	// seed keeps a sender from preparing keys that collide.
	seed      uint64
	journal   *state.Journal
	ledger    *state.Ledger
	keeper    *keeper.Keeper
	isDurable atomic.Bool

	mu      sync.Mutex
	unsaved []commit
}

// commit is what one delivered batch has changed.
type commit struct {
	lane   int
	passes []pass
	marks  state.Marks
}

// New returns a step, for one graph.
func New(config Config) *Step {
	return &Step{config: config, seed: rand.Uint64()} //nolint:gosec // the runtime seeds this generator from the system's entropy
}

// join attaches the step to its component, when the first worker connects.
func (st *Step) join(c *flow.Component) {
	if st.component != nil {
		return
	}
	st.component = c
	c.Claim(state.Keys, st.config.ID)
	st.journal = state.NewJournal(filepath.Join(c.State.DirOf(c.Name), st.config.ID.Name()+state.KeysEnding), "keys", 1)
	st.ledger = c.State.NewLedger()
	st.keeper = keeper.New(c, st.save)
	c.OnStart(st.restore)
}

func (st *Step) restore() error {
	own, strays, err := st.component.StateFiles(state.Keys, st.config.ID)
	for _, path := range own {
		err = errors.Join(err, os.Rename(path, st.journal.Path)) // the step's name may have changed with the spec
	}
	for _, path := range strays {
		st.component.Log.Warn("the keys of deduplicate have changed, so it begins anew", "file", path)
		err = errors.Join(err, os.Remove(path))
	}
	var memories []*memory
	for _, lane := range st.lanes {
		memories = append(memories, lane.memory)
	}
	return errors.Join(err, st.journal.Read(st.component.Component, func(section []byte) bool {
		st.seed = (&frame.Reader{Rest: section}).Number()
		return replaySection(section, memories, st.ledger)
	}))
}

// replaySection replays a section's passes into the workers' memories. If the number of workers has changed, each gets
// all keys, since any key may then come to any worker.
func replaySection(section []byte, memories []*memory, ledger *state.Ledger) (isRead bool) {
	r := frame.Reader{Rest: section}
	r.Number() // the seed
	lanes := r.Number()
	for len(r.Rest) > 0 {
		lane := r.Number()
		owners := memories
		if lanes == uint64(len(memories)) && lane < lanes {
			owners = memories[lane : lane+1]
		}
		ledger.Load(&r)
		for p := range readPasses(&r) {
			for _, m := range owners {
				m.replay(p)
			}
		}
	}
	return !r.IsDamaged
}

const idSize = 16

func appendPasses(section []byte, passes []pass) []byte {
	section = binary.AppendUvarint(section, uint64(len(passes)))
	previous := int64(0)
	for _, p := range passes {
		for _, word := range p.id {
			section = binary.LittleEndian.AppendUint32(section, word)
		}
		section = binary.AppendUvarint(section, uint64(p.passed))
		if p.passed > 0 {
			section = binary.AppendVarint(section, p.at-previous)
			previous = p.at
		}
	}
	return section
}

func readPasses(r *frame.Reader) iter.Seq[pass] {
	return func(yield func(pass) bool) {
		previous := int64(0)
		for count := r.Number(); count > 0; count-- {
			id := r.Take(idSize)
			p := pass{passed: uint32(r.Number())}
			if p.passed > 0 {
				previous += r.Signed()
				p.at = previous
			}
			if r.IsDamaged {
				return
			}
			for i := range p.id {
				p.id[i] = binary.LittleEndian.Uint32(id[4*i:])
			}
			if !yield(p) {
				return
			}
		}
	}
}

// commit takes over the caller's branch of the batch's Ack.
func (st *Step) commit(changes commit, input *ack.Ack) {
	st.mu.Lock()
	st.unsaved = append(st.unsaved, changes)
	st.mu.Unlock()
	st.keeper.SettleAfterSave(input)
}

func (st *Step) beginSection() []byte {
	return binary.AppendUvarint(binary.AppendUvarint(nil, st.seed), uint64(len(st.lanes)))
}

func (c *commit) append(section []byte) []byte {
	section = binary.AppendUvarint(section, uint64(c.lane))
	return appendPasses(c.marks.Append(section), c.passes)
}

func (st *Step) save() error {
	st.mu.Lock()
	commits := st.unsaved
	st.unsaved = nil
	st.mu.Unlock()
	commits = slices.DeleteFunc(commits, func(c commit) bool { return len(c.passes) == 0 && c.marks.IsEmpty() })
	if len(commits) == 0 {
		return nil
	}
	section := st.beginSection()
	for _, c := range commits {
		section = c.append(section)
	}
	var err error
	if st.journal.NeedsRewrite() {
		err = st.compact()
	}
	if err == nil {
		err = st.journal.Append(section)
	}
	if err != nil {
		st.mu.Lock()
		st.unsaved = append(commits, st.unsaved...)
		st.mu.Unlock()
		return err
	}
	for _, c := range commits {
		st.ledger.Add(c.marks)
	}
	return nil
}

// compact rewrites the journal with only the keys that still count. It rebuilds them from the journal itself, since the
// workers' memories also have the keys of events that are not yet delivered.
func (st *Step) compact() error {
	const passesPerSection = 8192
	memories := make([]*memory, len(st.lanes))
	for i := range memories {
		memories[i] = newMemory(st.config)
	}
	// A ledger of another folder knows no input, and so keeps nothing.
	unused := state.NewFolder("").NewLedger()
	err := st.journal.Reread(func(section []byte) { replaySection(section, memories, unused) })
	if err != nil {
		return err
	}
	return st.journal.Rewrite(func(add func([]byte)) {
		// The first section has the whole ledger, as a batch of worker 0 without passes.
		first := binary.AppendUvarint(st.beginSection(), 0)
		first = st.ledger.Append(first)
		add(appendPasses(first, nil))
		for lane, m := range memories {
			m.expire(clock())
			part := commit{lane: lane}
			for p := range m.all() {
				part.passes = append(part.passes, p)
				if len(part.passes) == passesPerSection {
					add(part.append(st.beginSection()))
					part.passes = part.passes[:0]
				}
			}
			add(part.append(st.beginSection()))
		}
	})
}
