package journald

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/pipec-dev/pipec/runtime/retry"
)

const (
	// The pause between two looks at the journal grows with the work that the last one was.
	leastPause   = 250 * time.Millisecond
	pausePerRun  = 100 * time.Millisecond
	pausePerFile = time.Millisecond
	longestPause = 5 * time.Second

	// patience is how long an entry or a file may be unreadable because it is being written.
	patience = 5 * time.Second
	// keepVanished is how long a series without files keeps its position, since a listing can miss a file that is being
	// renamed.
	keepVanished = time.Minute
)

// progress is what is known of one series.
type progress struct {
	series string
	// read is the number of the last entry read, and last that of the last one known to exist.
	read, last uint64
	// history is the number of the last entry at the source's very first start. Missing entries up to there were
	// deleted before the source existed, and are not counted as lost.
	history uint64
	// mayGrow says that a file was still in use when it was last seen.
	mayGrow bool
	seen    time.Time
	// stalled is since when journalctl has not given the entries that the headers promise, or zero.
	stalled time.Time
}

// poller reads each series on its own. Their clocks and delays differ, so no single position would hold for several.
type poller struct {
	*follower
	all map[string]*progress
	// refused has the files that journalctl does not open, by their ids. They are tried again when they change.
	refused map[[16]byte]journalFile
	// faults has since when each path is unreadable, or zero once that is reported.
	faults map[string]time.Time
}

func newPoller(f *follower) *poller {
	p := &poller{follower: f, all: map[string]*progress{}, refused: map[[16]byte]journalFile{}}
	found := list(p.folders)
	for series, number := range p.start {
		p.all[series] = &progress{series: series, read: number, history: p.history[series], seen: time.Now()}
		if found.series[series] == nil {
			p.reportVanished(series)
		}
	}
	return p
}

// run returns when ctx ends.
func (p *poller) run(ctx context.Context) {
	for ctx.Err() == nil {
		var pause time.Duration
		// Both fail only when ctx ends.
		_ = p.host.Retry(ctx, func() (err error) {
			pause, err = p.poll(ctx)
			return err
		})
		_ = retry.Sleep(ctx, min(pause, longestPause))
	}
}

// poll reads what is new in each series. One that fails does not hold up the others.
func (p *poller) poll(ctx context.Context) (pause time.Duration, err error) {
	found := list(p.folders)
	p.reportFaults(found.faults)
	p.note(found)
	pause = leastPause
	var behind []*progress
	for series, files := range found.series {
		pause += time.Duration(len(files)) * pausePerFile
		if len(p.unread(p.all[series], files)) > 0 {
			behind = append(behind, p.all[series])
		}
	}
	if len(behind) == 0 {
		return pause, nil
	}
	slices.SortFunc(behind, func(a, b *progress) int {
		return cmp.Compare(found.series[a.series][0].Began, found.series[b.series][0].Began)
	})
	// A listing is no snapshot: a file that was listed early may have got entries below the last number that a later
	// file showed. A second listing has every entry up to that number.
	found = list(p.folders)
	for _, each := range behind {
		pause += pausePerRun
		err = cmp.Or(p.catchUp(ctx, each, found), err)
	}
	return pause, err
}

// note takes in the series that have come, grown and gone.
func (p *poller) note(found listing) {
	now := time.Now()
	for series, files := range found.series {
		if p.all[series] == nil {
			p.all[series] = &progress{series: series}
		}
		each := p.all[series]
		_, each.last = extent(files)
		each.mayGrow = slices.ContainsFunc(files, func(file journalFile) bool { return !file.isFinished() })
		each.seen = now
	}
	for series, each := range p.all {
		if now.Sub(each.seen) < keepVanished {
			continue
		}
		if each.last > each.read {
			p.reportMissing(series, each.last-each.read)
		} else if each.mayGrow {
			p.reportVanished(series)
		}
		delete(p.all, series)
		p.sequence.Next(func() { p.bookmark.forget(series) }).Settle()
	}
}

// unread gives the files of a series that have entries to read.
func (p *poller) unread(each *progress, files []journalFile) (unread []journalFile) {
	for _, file := range files {
		if file.Last > each.read && p.refused[file.ID] != file {
			unread = append(unread, file)
		}
	}
	return unread
}

// catchUp reads a series up to its last known entry.
func (p *poller) catchUp(ctx context.Context, each *progress, found listing) error {
	files := p.unread(each, found.series[each.series])
	if len(files) == 0 {
		return nil
	}
	var opened []*os.File
	for _, listed := range files {
		file, now, err := openFile(listed.path)
		if errors.Is(err, os.ErrNotExist) {
			return nil // the next listing shows where it went
		}
		if err != nil {
			return err
		}
		defer file.Close()
		if now.ID != listed.ID {
			return nil // it was rotated
		}
		opened = append(opened, file)
	}
	before := each.read
	err := p.journal.read(ctx, opened, newCursor(each.series, before+1), func(output io.Reader) error {
		return p.read(output, each, found)
	})
	if err != nil {
		return p.setAside(ctx, files, opened, err)
	}
	p.host.Recovered()
	switch {
	case each.read > before:
		each.stalled = time.Time{}
	case each.stalled.IsZero():
		each.stalled = time.Now()
	case time.Since(each.stalled) > patience:
		_, last := extent(files)
		p.skip(each, min(last, each.last))
		each.stalled = time.Time{}
	}
	return nil
}

// setAside finds the files that journalctl refuses, and leaves them out until they change. If it refuses none, setAside
// returns the failure.
func (p *poller) setAside(ctx context.Context, files []journalFile, opened []*os.File, failure error) error {
	for i, file := range files {
		refusal := p.journal.refusal(ctx, opened[i])
		if refusal == nil {
			continue
		}
		failure = nil
		_, isReported := p.refused[file.ID]
		p.refused[file.ID] = file
		if !isReported {
			p.reportFile(file.path, refusal)
		}
	}
	return failure
}

// reportFaults reports each path once, when it has been unreadable for too long to be a file in the making.
func (p *poller) reportFaults(faults map[string]error) {
	lasting := map[string]time.Time{}
	for _, path := range slices.Sorted(maps.Keys(faults)) {
		since, isKnown := p.faults[path]
		if !isKnown {
			since = time.Now()
		}
		isCertain := errors.Is(faults[path], os.ErrPermission) || time.Since(since) > patience
		if isCertain && !since.IsZero() {
			p.reportFile(path, faults[path])
			since = time.Time{}
		}
		lasting[path] = since
	}
	p.faults = lasting
}

func (p *poller) reportFile(path string, err error) {
	p.host.Lost("files", 1, "a part of the journal cannot be read", slog.String("path", path), slog.String("error", err.Error()))
}

func (p *poller) reportVanished(series string) {
	p.host.Lost("cursors", 1, "all files of a sequence are gone, so an unknown number of its entries may be missing", slog.String("sequence", series))
}
