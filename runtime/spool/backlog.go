package spool

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/pipec-dev/pipec/runtime/telemetry"
)

// A backlog of more than max_disk divided by backlogFraction gets a warning, even if its events are recent.
const backlogFraction = 4

// undelivered gives how many bytes on disk the subscriber still needs.
func (s *spool) undelivered() (bytes int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, each := range s.segments {
		switch {
		case each.number > s.delivered.Segment:
			bytes += each.size
		case each.number == s.delivered.Segment:
			bytes += max(each.size-s.delivered.Offset, 0)
		}
	}
	return bytes
}

// describeBacklog gives a warning while events wait for long or take much of the buffer, and otherwise "".
func (s *spool) describeBacklog() string {
	bytes := s.undelivered()
	age := s.host.Backlog.Age()
	if age <= telemetry.Patience && bytes <= s.MaxDisk/backlogFraction {
		return ""
	}
	// The age counts from when the event was read back, since the disk does not have the time at which it was written.
	return fmt.Sprintf("its disk buffer has a backlog of %s, %d%% of max_disk, whose oldest event has waited for at least %v",
		humanize.IBytes(uint64(bytes)), 100*bytes/max(s.MaxDisk, 1), age.Truncate(time.Second))
}
