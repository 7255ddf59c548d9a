package summarize

import (
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/runtime/event"
)

// never stands for no time. All times here are in Unix microseconds.
const never = math.MinInt64

const (
	// maxTracks bounds the inputs that are told apart. Further ones count as their source.
	maxTracks = 10_000
	// maxClosedAhead bounds the closed windows that are remembered one by one.
	maxClosedAhead = 10_000
	// An event is far in the future if it is this much ahead of the clock, and a leap if it is this much ahead of its
	// input. Long windows allow more.
	leastSkew = time.Minute
	leastLeap = time.Hour
)

// timeline follows how far event time has come, and which windows that has closed.
type timeline struct {
	// skew is how far a time may be ahead of the clock, and leap how far ahead of its input, and still be trusted.
	lateness, skew, leap int64
	// period is the time between two looks, and patience how many looks without an event make an input quiet.
	period   time.Duration
	patience int

	tracks map[trackKey]*track
	// Closed are the windows that end by closedThrough, and those whose ends are in closedAhead.
	closedThrough int64
	closedAhead   map[int64]struct{}
	// looks counts the looks so far, but for those at which back pressure held up the input. It is the timeline's clock.
	looks int
	// events counts all events. lastEvent is what looks was when the latest came.
	events    int
	lastEvent int
	// isUnsaved says that what is closed has changed since the last checkpoint.
	isUnsaved bool
}

// trackKey names an input: a file, a partition, an object or a sender.
type trackKey struct{ source, place string }

// track is the progress of one input.
type track struct {
	// newest is the latest time that it has shown. leap is a time far beyond that, which counts only if the next
	// event agrees.
	newest, leap int64
	// settled is what newest was at the last look. The delay gives other inputs time to show their first events.
	settled int64
	order   event.Order
	// lastEvent is what the timeline's looks was when this input's latest event came.
	lastEvent int
	isUnsaved bool
}

func newTimeline(every, lateness time.Duration) *timeline {
	period := min(max(lateness/4, 25*time.Millisecond), time.Second)
	return &timeline{
		lateness:      lateness.Microseconds(),
		skew:          max(leastSkew, lateness).Microseconds(),
		leap:          max(leastLeap, 2*(every+lateness)).Microseconds(),
		period:        period,
		patience:      int((lateness + period - 1) / period),
		tracks:        map[trackKey]*track{},
		closedThrough: never,
		closedAhead:   map[int64]struct{}{},
	}
}

func (tl *timeline) trackOf(key trackKey) *track {
	if tl.tracks[key] == nil && len(tl.tracks) >= maxTracks {
		key.place = ""
	}
	if tl.tracks[key] == nil {
		key = trackKey{strings.Clone(key.source), strings.Clone(key.place)}
		tl.tracks[key] = &track{newest: never, leap: never, settled: never}
	}
	return tl.tracks[key]
}

// observe takes the time of an input's next event.
func (tl *timeline) observe(t *track, at, now int64) {
	t.lastEvent = tl.looks
	t.isUnsaved = true
	tl.lastEvent = tl.looks
	switch {
	case at > now+tl.skew: // a wrong clock must not close windows
	case t.newest != never && at-t.newest <= tl.leap:
		t.newest = max(t.newest, at)
		t.leap = never
	case t.leap == never:
		t.leap = at
	default:
		// Two events in a row are far ahead, so the earlier of them is trusted.
		earlier, later := min(t.leap, at), max(t.leap, at)
		t.newest = earlier
		t.leap = never
		tl.observe(t, later, now)
	}
}

// horizon gives the time through which every active input says that windows may close.
func (tl *timeline) horizon() int64 {
	reached := int64(math.MaxInt64)
	for _, t := range tl.tracks {
		switch t.order {
		case event.Strict:
			reached = min(reached, t.newest)
		case event.Loose:
			reached = min(reached, t.settled)
		case event.Unknown:
			return never
		}
	}
	if reached == never || len(tl.tracks) == 0 {
		return never
	}
	return reached - tl.lateness
}

// advance closes the windows that end by a time, and reports false if they were closed already.
func (tl *timeline) advance(through int64) bool {
	if through <= tl.closedThrough {
		return false
	}
	tl.closedThrough = through
	tl.isUnsaved = true
	maps.DeleteFunc(tl.closedAhead, func(end int64, _ struct{}) bool { return end <= through })
	return true
}

// settle follows each look. It drops the inputs that have fallen quiet.
func (tl *timeline) settle() {
	tl.looks++
	maps.DeleteFunc(tl.tracks, func(_ trackKey, t *track) bool { return tl.isLongAgo(t.lastEvent) })
	for _, t := range tl.tracks {
		t.settled = t.newest
		// An input's only event is not yet trusted, but the horizon is the least of all inputs' times. So beside other
		// inputs it can count without closing anything that they have not passed.
		if t.newest == never && len(tl.tracks) > 1 {
			t.settled = t.leap
		}
	}
}

// reviseOrders ends the Unknown order of the inputs whose source has begun on all its inputs by now. An input that was
// read before the others has no further event that would say so. It counts from the next look on, when the others have
// had time to show their events.
func (tl *timeline) reviseOrders(orderOf func(source string) event.Order) {
	for key, t := range tl.tracks {
		if t.order == event.Unknown && orderOf(key.source) != event.Unknown {
			t.order = event.Loose
			t.settled = never
		}
	}
}

// isLongAgo reports whether the lateness has passed since a look.
func (tl *timeline) isLongAgo(look int) bool { return tl.looks-look > tl.patience }

func (tl *timeline) isClosed(end int64) bool {
	_, isAhead := tl.closedAhead[end]
	return end <= tl.closedThrough || isAhead
}

// noteClosed remembers a window that has closed out of order. If there are too many, all up to the middle one count as closed.
func (tl *timeline) noteClosed(end int64) {
	if tl.isClosed(end) {
		return
	}
	tl.closedAhead[end] = struct{}{}
	tl.isUnsaved = true
	if len(tl.closedAhead) > maxClosedAhead {
		tl.advance(slices.Sorted(maps.Keys(tl.closedAhead))[maxClosedAhead/2])
	}
}
