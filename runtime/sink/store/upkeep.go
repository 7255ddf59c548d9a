package store

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/pipec-dev/pipec/runtime/internal/partition"
)

// recentHours is how many of the newest folders are searched for a file that a crash has cut.
const recentHours = 48

// mendRecent ends cut files properly, since one would make a query over the whole store fail.
func (s *Sink) mendRecent() error {
	hours, err := partition.Hours(s.config.Path, time.Time{}, time.Time{})
	for _, hour := range hours[max(0, len(hours)-recentHours):] {
		files, _, listErr := hour.Files()
		err = errors.Join(err, listErr)
		for _, path := range files {
			file := s.at(path)
			mendErr := errors.Join(file.Prepare(), file.Close())
			if mendErr != nil && !errors.Is(mendErr, os.ErrPermission) {
				s.log.Warn("cannot check the end of a file", "error", mendErr)
			}
		}
	}
	return err
}

func (s *Sink) expireUntilClosed() {
	ticks := time.NewTicker(time.Minute)
	defer ticks.Stop()
	for {
		select {
		case <-ticks.C:
			s.expire()
		case <-s.closed:
			return
		}
	}
}

// expire deletes the hours that ended before the retention. What others have put there stays.
func (s *Sink) expire() {
	cutoff := time.Now().Add(-s.config.Retention)
	hours, err := partition.Hours(s.config.Path, time.Time{}, cutoff)
	for _, hour := range hours {
		if hour.End().After(cutoff) {
			break
		}
		files, _, listErr := hour.Files()
		err = errors.Join(err, listErr)
		for _, path := range files {
			removeErr := os.Remove(path)
			if !os.IsNotExist(removeErr) {
				err = errors.Join(err, removeErr)
			}
		}
		// Each folder goes only if it is empty.
		_ = os.Remove(hour.Path)
		_ = os.Remove(filepath.Dir(hour.Path))
	}
	if err != nil {
		s.log.Warn("cannot delete what is past the retention", "error", err)
	}
}
