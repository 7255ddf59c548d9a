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
	folders  []string
	// start has, for each series, the number after which reading starts. Any other series is read from its beginning.
	start positions
	// history has, at the very first start, the last entry of each series.
	history positions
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
	s.folders = machineFolders
	if s.config.Directory != "" {
		s.folders = []string{s.config.Directory}
		_, err = os.ReadDir(s.config.Directory)
		if err != nil {
			return fmt.Errorf("directory: %w", err)
		}
	}
	s.journal = journalctl{program: program, component: h.Component}
	s.bookmark = newBookmark(h)
	h.OnExit(s.bookmark.save)
	return s.findStart()
}

func (s *Source) findStart() error {
	saved, isFirstStart, err := s.bookmark.load()
	s.start = saved
	if err != nil {
		return err
	}
	if isFirstStart {
		s.history = positions{}
		for series, files := range list(s.folders).series {
			first, last := extent(files)
			s.history[series] = last
			s.start[series] = max(first, 1) - 1
		}
	}
	if isFirstStart && s.config.Start == "end" {
		s.start = s.history
	}
	// The file is written even if the journal is empty, so that the next start does not count as the very first.
	return s.bookmark.begin(s.start)
}

// Run implements driver.Source.
func (s *Source) Run(ctx context.Context, in driver.Intake) error {
	go s.bookmark.keepSaved(ctx)
	in.SetOrder(event.Strict)
	newPoller(newFollower(s, in)).run(ctx)
	return nil
}
