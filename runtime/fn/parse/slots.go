package parse

import (
	"math"
	"slices"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

// unwanted is the slot of a key that nobody asked for.
const unwanted = -1

// keySlots says which of a picker's values each wanted key fills.
type keySlots struct {
	// byBucket groups the keys by length and outer bytes, which is quicker than hashing all of a key.
	byBucket [][]keySlot
}

type keySlot struct {
	key  string
	slot int
}

// newKeySlots takes the wanted paths that lie directly under parent. No parser gives the key "".
func newKeySlots(wanted []scan.Path, parent ...string) keySlots {
	var k keySlots
	for slot, path := range wanted {
		if len(path) != len(parent)+1 || !slices.Equal(path[:len(parent)], parent) || path[len(parent)] == "" {
			continue
		}
		if k.isEmpty() {
			k.byBucket = make([][]keySlot, math.MaxUint8+1)
		}
		key := path[len(parent)]
		bucket := &k.byBucket[bucketOf(key)]
		*bucket = append(*bucket, keySlot{key, slot})
	}
	return k
}

func bucketOf(key string) uint8 { return uint8(len(key))*37 + key[0]*11 + key[len(key)-1] }

func (k keySlots) isEmpty() bool { return k.byBucket == nil }

func (k keySlots) of(key string) int {
	if key == "" || k.isEmpty() {
		return unwanted
	}
	for _, entry := range k.byBucket[bucketOf(key)] {
		if entry.key == key {
			return entry.slot
		}
	}
	return unwanted
}

// fillLists gives each wanted key that is repeated its list, from the record of all pairs.
func (k keySlots) fillLists(c *value.Context, values []value.Value, record value.Value) {
	for quoted, json := range lex.Members(c.Encode(record)) {
		if json[0] != '[' {
			continue
		}
		slot := k.of(c.Format(value.JSON(quoted)))
		if slot != unwanted {
			values[slot] = value.JSON(json)
		}
	}
}
