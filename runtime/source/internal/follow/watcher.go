// Package follow reads files as they grow, and follows their content through rotation.
//
// One goroutine, the watcher's, finds the files, recognises them and saves the positions. It gives turns to lanes,
// which do the reading, so it notices rotation under back pressure too. Others reach its state through its inbox.
package follow

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/source/internal/content"
	"github.com/pipec-dev/pipec/runtime/source/internal/find"
	"github.com/pipec-dev/pipec/runtime/source/internal/positions"
	"github.com/pipec-dev/pipec/runtime/state"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

const (
	// pollPeriod is how often the files that have grown lately are looked at, and progress is saved.
	pollPeriod = 200 * time.Millisecond
	lately     = time.Minute
	// rotationGrace is how long a writer may go on with a file that has been renamed.
	rotationGrace = 5 * time.Second
	// searchDescriptors are for the watcher itself, which compares two files at a time, or lists, or saves.
	searchDescriptors = 2
)

type watcher struct {
	Options

	host        *driver.Host
	intake      driver.Intake
	truncations *telemetry.Counter
	descriptors budget.Share
	inbox       *mailbox[func()]
	// decoders counts the suspended decoders of all lanes.
	decoders atomic.Int64

	// missingFolder is one that a pattern lacked at the last scan, or "". It is nil before the first scan.
	missingFolder atomic.Pointer[string]

	// owner guards the rest. Run holds it until it stops, and then the last save does.
	owner sync.Mutex
	store *positions.Store
	// loaded has the stored records, until Run makes followers of them.
	loaded []*positions.Record
	// families is by Record.Home, and located has the followers whose files are known.
	families map[string]*family
	located  map[content.Identity]*follower
	// kept has the followers whose files stay open, at most maxKept. isCrowded says that a growing one had no room.
	kept      map[*follower]bool
	maxKept   int
	isCrowded bool
	// unsaved and removed are the changes for the next save.
	unsaved  map[*follower]bool
	removed  []*follower
	hasSaved bool

	lanes    []*lane
	assigned int
	// followed counts the files that are read by their followed names, since generations come one after the other.
	followed map[string]int
	// waiting has the followers that will need a turn even if their files do not change.
	waiting map[*follower]bool
	// unbegun counts the followers with a backlog that no turn has begun on.
	unbegun int
	order   event.Order

	scans, polls int
	// wantsScan asks for a scan ahead of time, which comes no sooner than rested.
	wantsScan  bool
	rested     time.Time
	complained map[string]bool
	// dangling has the matched links that led nowhere at the last scan.
	dangling map[string]bool
}

// New returns a source that follows files. It is a state.Keeper.
func New(options Options) driver.Source {
	return &watcher{
		Options: options, waiting: map[*follower]bool{}, inbox: newMailbox[func()](),
		families: map[string]*family{}, located: map[content.Identity]*follower{}, followed: map[string]int{},
		kept: map[*follower]bool{}, unsaved: map[*follower]bool{}, complained: map[string]bool{},
	}
}

// Keeps implements state.Keeper.
func (*watcher) Keeps() state.Kind { return state.Positions }

func (w *watcher) Open(host *driver.Host) error {
	dir, err := host.StateDir()
	err = errors.Join(err, w.Exclude.Check())
	for _, pattern := range w.Patterns {
		err = errors.Join(err, find.CheckPattern(pattern))
	}
	if err != nil {
		return err
	}
	w.host = host
	w.truncations = host.Counter("truncations")
	w.descriptors = host.Descriptors.NewShare()
	w.store, w.loaded, err = positions.Open(dir, host.Component)
	host.Warning(w.describeMissingFolder)
	host.OnExit(w.saveAtExit)
	return err
}

func (w *watcher) Run(ctx context.Context, in driver.Intake) error {
	var readers sync.WaitGroup
	defer readers.Wait()
	w.owner.Lock()
	defer w.owner.Unlock()
	w.intake = in
	w.setOrder(event.Unknown)
	spare := w.descriptors.Limit() - searchDescriptors
	for range max(min(in.Readers(), spare), 1) {
		l := &lane{watcher: w, reader: in.NewReader(), turns: newMailbox[turn](), suspended: map[*reading]bool{}}
		w.lanes = append(w.lanes, l)
		readers.Go(func() { l.serve(ctx) })
	}
	w.maxKept = min(spare-len(w.lanes), 1<<14)
	w.restore()
	w.scan(ctx)
	w.watch(ctx)
	return nil
}

func (w *watcher) watch(ctx context.Context) {
	scans := time.NewTimer(w.Period)
	defer scans.Stop()
	polls := time.NewTicker(pollPeriod)
	defer polls.Stop()
	for ctx.Err() == nil {
		w.updateOrder()
		select {
		case <-ctx.Done():
		case <-w.inbox.wake:
			w.readInbox()
		case <-scans.C:
			w.scan(ctx)
			scans.Reset(w.Period)
		case <-polls.C:
			w.poll()
			if w.wantsScan && time.Now().After(w.rested) {
				w.scan(ctx)
			}
			w.saveAndGoOn()
		}
	}
}

func (w *watcher) readInbox() {
	for _, message := range w.inbox.take() {
		message()
	}
}

func (w *watcher) updateOrder() {
	order := event.Loose
	// A file that is alone has no other to wait for, even before its first turn.
	if len(w.followed) == 1 {
		order = event.Strict
	} else if w.unbegun > 0 {
		order = event.Unknown
	}
	if order != w.order {
		w.setOrder(order)
	}
}

func (w *watcher) setOrder(order event.Order) {
	w.order = order
	w.intake.SetOrder(order)
}

func (w *watcher) complain(path string, err error) {
	if !w.complained[path] && len(w.complained) < 1<<12 {
		w.complained[path] = true
		w.host.Log.Error("cannot read this, and will keep trying", "path", path, "error", find.Cause(err))
	}
}
