package summarize

import (
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pipec-dev/pipec/runtime/ack"
	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/retry"
	"github.com/pipec-dev/pipec/runtime/step/internal/digest"
)

// checkpointPause lets events gather between checkpoints, under load. After a silence there is no wait.
const checkpointPause = 20 * time.Millisecond

// Summary is one summarize step, shared by the workers that run it.
type Summary struct {
	definition *definition
	component  *flow.Component
	memory     int64
	feed       *flow.Feed
	outbox     *outbox
	store      store
	folders    sync.WaitGroup

	// Each lock guards one shard of the open window. Only keep replaces that, and takes them all to do so.
	locks [shardCount]paddedMutex
	open  *window
	// failed says that a checkpoint could not be written, after which nothing is acknowledged.
	failed bool
	// unsavedWindows counts the closed windows that the disk had no room for, until they are delivered.
	unsavedWindows atomic.Int32

	mu      sync.Mutex
	unsaved []*ack.Ack
	// changed has a token while there are unsaved Acks.
	changed chan struct{}
}

// paddedMutex has a cache line to itself.
type paddedMutex struct {
	sync.Mutex
	_ [56]byte
}

// New adds a step that sends its summaries to target.
func New(g *flow.Graph, config Config, target flow.Target) *Summary {
	c := g.Component(config.Name)
	s := &Summary{
		definition: &definition{config.Every, config.By, config.Aggregates},
		component:  c,
		memory:     g.Limits.Memory,
		feed:       c.Feed(target),
		outbox:     newOutbox(),
		store:      store{component: c, id: c.Claim(config.ID)},
		changed:    make(chan struct{}, 1),
	}
	ended := make(chan struct{})
	c.OnStart(s.restore)
	g.Go(func() {
		s.folders.Wait()
		close(ended)
	})
	g.Go(func() {
		defer s.outbox.end()
		s.keep(ended)
	})
	g.Go(func() {
		defer s.feed.Close()
		s.outbox.drain(s.send)
	})
	return s
}

// restore goes on with the window that was open at a crash, if its time is not up, and sends the others.
func (s *Summary) restore() error {
	windows, err := s.store.load(s.definition)
	if err != nil {
		return err
	}
	s.open = s.newWindow()
	for i, w := range windows {
		if i == len(windows)-1 && !w.obsolete && !w.file.closed && w.end == s.open.end {
			s.open = w
		} else {
			s.outbox.put(w)
		}
	}
	return nil
}

func (s *Summary) newWindow() *window {
	return &window{definition: s.definition, end: s.definition.windowEnd(time.Now()), file: s.store.nextFile()}
}

// keep writes the checkpoints and closes the windows, until the input has ended.
func (s *Summary) keep(ended <-chan struct{}) {
	changed := s.changed
	var rested <-chan time.Time
	for due := s.due(); ; {
		select {
		case <-changed:
			s.checkpoint()
			changed, rested = nil, time.After(checkpointPause)
		case <-rested:
			changed = s.changed
		case <-due:
			// A timer runs on the monotonic clock, and may be early by the wall's.
			if time.Now().UnixNano() >= s.open.end {
				s.closeWindow()
			}
			due = s.due()
		case <-ended:
			s.addEmptyTotal()
			s.closeWindow()
			s.checkpoint()
			s.settleAfterUnsavedWindows()
			return
		}
	}
}

// settleAfterUnsavedWindows lets delivery take the place of the last checkpoint, if the disk had no room for that.
func (s *Summary) settleAfterUnsavedWindows() {
	for s.unsavedWindows.Load() > 0 && !s.failed {
		if err := retry.Sleep(s.component.Graph.Abandoning, checkpointPause); err != nil {
			return
		}
	}
	s.checkpoint()
}

func (s *Summary) due() <-chan time.Time {
	if s.open.end == 0 {
		return nil
	}
	return time.After(time.Until(time.Unix(0, s.open.end)))
}

// addEmptyTotal makes a count of no input 0, rather than no answer.
func (s *Summary) addEmptyTotal() {
	if w := s.open; w.Every == 0 && len(w.By) == 0 && w.created.Load() == 0 {
		w.shards[0].add(digest.Digest{}, &group{by: "[]", rank: w.created.Add(1), cells: make([]cell, len(w.Aggregates))})
	}
}

func (s *Summary) closeWindow() {
	closed, next := s.open, s.newWindow()
	for i := range s.locks {
		s.locks[i].Lock()
	}
	s.open = next
	for i := range s.locks {
		s.locks[i].Unlock()
	}
	if closed.created.Load() > 0 {
		closed.file.closed = true
		if err := s.save(closed); err != nil {
			closed.isUnsaved = true
			s.unsavedWindows.Add(1)
		}
		s.outbox.put(closed)
	}
}

// room is how much of the memory limit the open window leaves to the closed ones.
func (s *Summary) room() int64 {
	s.locks[0].Lock()
	defer s.locks[0].Unlock()
	return s.memory - s.open.size.Load()
}

func (s *Summary) settleAfterCheckpoint(owed *ack.Ack) {
	s.mu.Lock()
	s.unsaved = append(s.unsaved, owed)
	s.mu.Unlock()
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

// checkpoint takes the Acks first: their events are then in the open window, or were saved with a closed one.
func (s *Summary) checkpoint() {
	s.mu.Lock()
	acks := s.unsaved
	s.unsaved = nil
	s.mu.Unlock()
	err := s.save(s.open)
	isSafe := err == nil && s.unsavedWindows.Load() == 0
	for _, owed := range acks {
		if isSafe {
			owed.Settle()
		} else if !s.failed {
			s.settleAfterCheckpoint(owed)
		}
	}
}

var errFailed = errors.New("an earlier checkpoint has failed")

func (s *Summary) save(w *window) error {
	if s.failed {
		return errFailed
	} else if !w.resumes.Load() {
		return nil
	}
	err := w.save(&s.locks)
	if err == nil {
		s.component.Recovered()
		return nil
	}
	s.failed = !budget.IsShortage(err)
	s.component.FailUnlessShortage(err)
	return err
}

func (s *Summary) send(w *window) {
	path, resumes := w.file.path, w.resumes.Load()
	delivered := ack.New(func() {
		if w.isUnsaved {
			s.unsavedWindows.Add(-1)
		}
		if !resumes {
			return
		}
		if err := os.Remove(path); err != nil && !os.IsNotExist(err) {
			s.component.Fail(err)
		}
	})
	if w.obsolete {
		s.feed.Reject(w.summaries(), "summarize: this summary was checkpointed under an earlier definition of the step", delivered)
	} else {
		s.feed.Send(w.summaries(), resumes, delivered)
	}
}
