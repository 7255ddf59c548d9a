// Package follow reads files as they grow, and follows their content through rotation.
//
// A follower is one content: a text that only grows, and that rotation may rename, copy or compress. A family is a live
// file, which is the one that the writer opens, with its generations, which are its rotated predecessors. The live
// file's path is the family's home. A follower has a backlog while its file has bytes that are not read.
//
// One goroutine, the watcher's, finds the files, recognises them and saves the positions. A scan looks at all paths,
// and a poll only at the open files. The watcher never reads records itself, so it notices rotation under back pressure
// too. It gives turns, which are orders to read one file, to lanes, which are goroutines. Lanes and acknowledgements
// reach the watcher's state only through its inbox.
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
	// lately is how long after its last change a file still counts as being written.
	lately = time.Minute
	// rotationGrace is how long a writer may go on with a file that has been renamed.
	rotationGrace = 5 * time.Second
	// searchDescriptors are set aside for the watcher itself, which has at most two files open to compare, list or
	// save.
	searchDescriptors = 2
	// mostKeptFiles bounds the files that stay open, and mostComplaints the unreadable paths that the log names.
	mostKeptFiles  = 16384
	mostComplaints = 4096
)

type watcher struct {
	Options

	host        *driver.Host
	intake      driver.Intake
	truncations *telemetry.Counter
	descriptors budget.Share
	inbox       *mailbox[func()]
	// decoders counts, over all lanes, the decompressors that wait for their files to grow.
	decoders atomic.Int64

	// missingFolder is a pattern's folder that did not exist at the last scan, or "". It is nil before the first scan.
	missingFolder atomic.Pointer[string]

	// owner guards all fields below. Run holds it until it returns, and then saveAtExit takes it.
	owner sync.Mutex
	store *positions.Store
	// loaded has the stored records, until Run makes followers of them.
	loaded []*positions.Record
	// families has the families by their homes. located has the followers whose files are known, by those files.
	families map[string]*family
	located  map[content.Identity]*follower
	// kept has the followers whose files stay open, at most maxKept. isCrowded says that a growing file could not be
	// kept open since the last scan, so that idle ones should be closed.
	kept      map[*follower]bool
	maxKept   int
	isCrowded bool
	// unsaved and removed are the changes for the next save.
	unsaved  map[*follower]bool
	removed  []*follower
	hasSaved bool

	// assigned counts the lanes given out, to give them out in rotation.
	lanes    []*lane
	assigned int
	// followed counts the located followers under each followed name. The generations of a name are read one after the
	// other, so with only one name the events are in order.
	followed map[string]int
	// waiting has the followers that will need a turn even if their files do not change.
	waiting map[*follower]bool
	// unbegun counts the followers that have a backlog, of which nothing has been read yet. While there are some, the
	// source's order is event.Unknown.
	unbegun int
	order   event.Order

	scans, polls int
	// wantsScan asks for a scan before the next regular one. It does not start before the time rested.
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
	w.maxKept = min(spare-len(w.lanes), mostKeptFiles)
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

// updateOrder tells the intake how well the events are ordered, for the steps that go by event time.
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

// complain logs, once for each path, that it cannot be read.
func (w *watcher) complain(path string, err error) {
	if !w.complained[path] && len(w.complained) < mostComplaints {
		w.complained[path] = true
		w.host.Log.Error("cannot read this, and will keep trying", "path", path, "error", find.Cause(err))
	}
}
