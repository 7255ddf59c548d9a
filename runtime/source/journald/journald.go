// Package journald is the source that follows systemd's journal, by way of journalctl.
package journald

import (
	"context"
	"fmt"
	"os"
	"os/exec"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/state"
)

// Config is the source's keys.
type Config struct {
	Units     []string
	Directory string
	Start     string
}

// Source implements driver.Source.
type Source struct {
	config   Config
	host     *driver.Host
	journal  journalctl
	units    unitFilter
	bookmark *bookmark
	// start is the cursor of the last entry that is not wanted, or "" to read them all.
	start cursor
}

// New returns the source.
func New(config Config) *Source { return &Source{config: config} }

// Keeps implements state.Keeper.
func (*Source) Keeps() state.Kind { return state.Positions }

// Open implements driver.Source.
func (s *Source) Open(h *driver.Host) (err error) {
	s.host = h
	s.units, err = newUnitFilter(s.config.Units)
	if err != nil {
		return err
	}
	program, err := exec.LookPath("journalctl")
	if err != nil {
		return fmt.Errorf("%w: install systemd's journalctl, or build the image with a --base that has it", err)
	}
	if s.config.Directory != "" {
		_, err = os.ReadDir(s.config.Directory)
		if err != nil {
			return fmt.Errorf("directory: %w", err)
		}
	}
	s.journal = journalctl{program: program, directory: s.config.Directory, component: h.Component}
	s.bookmark = newBookmark(h)
	h.OnExit(s.bookmark.save)
	return s.findStart()
}

func (s *Source) findStart() error {
	saved, isFirstStart, err := s.bookmark.load()
	s.start = saved
	if err != nil || !isFirstStart {
		return err
	}
	if s.config.Start == "end" {
		s.start, err = s.journal.newest(s.host.Stopping)
		if err != nil {
			return err
		}
	}
	// Even an empty cursor is saved, so that no later start goes to the end again.
	s.bookmark.move(s.start)
	return s.bookmark.save()
}

// Run implements driver.Source.
func (s *Source) Run(ctx context.Context, in driver.Intake) error {
	go s.bookmark.keepSaved(ctx)
	in.SetOrder(event.Strict)
	f := newFollower(s, in)
	err := s.host.Retry(ctx, func() error {
		return s.journal.follow(ctx, f.last, f.read)
	})
	if ctx.Err() != nil {
		return nil //nolint:nilerr // the stop has ended journalctl
	}
	return err
}
