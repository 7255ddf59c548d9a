package list

import (
	"sync"

	"github.com/pipec-dev/pipec/runtime/value"
)

// index has a value for each key, in the order in which the keys first came.
type index struct {
	entries []entry
	places  map[string]int
}

type entry struct {
	key   string
	value value.Value
}

var indexes = sync.Pool{New: func() any { return &index{places: map[string]int{}} }}

// mostEntriesKept keeps one very large index from making all later ones slow to clear.
const mostEntriesKept = 512

func newIndex() *index { return indexes.Get().(*index) }

// put adds a key or replaces its value, and reports whether the key is new.
func (x *index) put(key string, v value.Value) (isNew bool) {
	place, isKnown := x.places[key]
	if isKnown {
		x.entries[place].value = v
		return false
	}
	x.places[key] = len(x.entries)
	x.entries = append(x.entries, entry{key, v})
	return true
}

func (x *index) release() {
	if len(x.entries) > mostEntriesKept {
		return
	}
	clear(x.places)
	clear(x.entries)
	x.entries = x.entries[:0]
	indexes.Put(x)
}
