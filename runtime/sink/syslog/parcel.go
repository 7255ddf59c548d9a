package syslog

import (
	"slices"
	"time"

	"github.com/pipec-dev/pipec/runtime/driver"
)

// parcel is the framed messages of one write.
type parcel struct {
	text []byte
	// ends has where each message ends.
	ends   []int
	sentAt time.Time
}

// mostSpares is how many parcels are kept for reuse. One is not enough, since a large write can free several small
// ones.
const mostSpares = 4

// spares has parcels whose memory can be used again, oldest first.
type spares struct{ parcels []*parcel }

// take gives an empty parcel with room for size bytes: the smallest spare that has it, or else a new one.
func (s *spares) take(size int) *parcel {
	var best *parcel
	for _, p := range s.parcels {
		if cap(p.text) >= size && (best == nil || cap(p.text) < cap(best.text)) {
			best = p
		}
	}
	if best == nil {
		// The extra room lets it serve later for a write that is a little larger.
		return &parcel{text: make([]byte, 0, size+size/8)}
	}
	s.parcels = slices.DeleteFunc(s.parcels, func(p *parcel) bool { return p == best })
	*best = parcel{text: best.text[:0], ends: best.ends[:0]}
	return best
}

// put takes a parcel that nothing else uses any more.
func (s *spares) put(p *parcel) {
	if cap(p.text) > driver.LargestReused {
		return
	}
	if len(s.parcels) == mostSpares {
		s.parcels = slices.Delete(s.parcels, 0, 1)
	}
	s.parcels = append(s.parcels, p)
}
