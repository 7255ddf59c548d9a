package scan

import (
	"unsafe"

	"github.com/pipec-dev/pipec/runtime/lex"
)

// Some logs have spaces, or keys in no fixed order, and still few distinct keys. The roaming pass looks
// each key up among those that it has seen, which tells both its field and whether it is repeated, and
// copies the event without its whitespace as it goes. What it cannot do, it leaves to the plain pass.
const (
	keySlots  = 1024
	maxLevels = 32
	maxRoam   = 64 << 10
	// The assembly stays roamMargin away from the end of the text, so a short text gets a padded copy.
	roamMargin = 2 * vectorSize
	maxPadded  = 8 << 10
	// A key's context tells it apart from equal keys elsewhere in the event. It is the sum of three parts: the parent's
	// index in nodes, shifted left by nodeShift; the byte offset of the key's level in levels; and the key's length.
	nodeShift = 16
)

// knownKey fills one cache line. Its context is 0 if the slot is free.
//
//nolint:unused // the assembly uses it
type knownKey struct {
	text [vectorSize]byte
	// object numbers the last object that had this key. If that is the current one, the key is repeated.
	object uint64
	// span is the key's index in roamer.spans. inner is the parent's part of the context for the keys inside its value.
	context, span, inner uint64
}

// level is an open object or array. It must take 32 bytes: the offsets of levels then leave the low five bits of a
// context free for the key's length.
//
//nolint:unused // the assembly uses it
type level struct{ object, context, span, closer uint64 }

// roamer is the state of the pass, which the assembly advances.
//
//nolint:unused // the assembly uses it
type roamer struct {
	// spans[0] is a dummy that takes the values which the program does not read; field n is at n+1. nodes[0] is nil,
	// for the parents that it does not read, and nodes[1] is the root.
	spans []Span
	nodes []*Node

	// at is the place in the text, and written the place in out.
	at, written int
	wide        wideBytes
	// top is the byte offset in levels of the innermost container, and deepest the largest that is allowed. levels[0]
	// stands for the outside of the event.
	top, deepest  uintptr
	span, objects uint64
	// pending is the key that the assembly did not find, and vacant the offset of its place in keys.
	pending knownKey
	vacant  uintptr
	// known counts the keys. fullScans counts the scans that met a new key with no room left; after many, keys is emptied.
	known, fullScans int

	// prefixMasks has, at vectorSize-n, the vector that keeps n bytes.
	prefixMasks [2 * vectorSize]byte
	levels      [maxLevels]level
	keys        [keySlots]knownKey
	padded      [maxPadded + roamMargin + 1]byte
	out         [maxRoam]byte
}

func newRoamer(table *Table, maxDepth int) *roamer {
	r := &roamer{spans: make([]Span, table.Len()+1), nodes: []*Node{nil, &table.Root}}
	r.deepest = uintptr(min(maxDepth, maxLevels-1)) * unsafe.Sizeof(level{})
	for i := range vectorSize {
		r.prefixMasks[i] = 0xff
	}
	return r
}

// scan gives the length of the object at the start of text, or 0. The spans are places in compacted.
func (r *roamer) scan(text string, spans []Span) int {
	if len(text) <= maxPadded {
		padded := r.padded[:len(text)+roamMargin+1]
		copy(padded, text)
		clear(padded[len(text):])
		text = lex.View(padded)
	}
	text = text[:min(len(text), maxRoam)]
	r.restart()
	for {
		switch roam(r, text) {
		case matched:
			if !r.wide.areValidIn(text[:r.at]) {
				return 0
			}
			copy(spans, r.spans[1:])
			return r.at
		case missed:
			return 0
		case unknownKey:
			isLearned := r.learn()
			if !isLearned {
				return 0
			}
			r.restart()
		case stalled:
			isValid := r.finishScalar(text)
			if !isValid {
				return 0
			}
		}
	}
}

func (r *roamer) restart() {
	clear(r.spans)
	r.at = 0
	r.written = 0
	r.top = 0
	r.span = 0
	r.wide = 0
}

func (r *roamer) compacted() []byte { return r.out[:r.written] }

// finishScalar checks and copies the scalar at r.at.
func (r *roamer) finishScalar(text string) bool {
	end, status := lex.Scalar(text, r.at)
	if status != lex.Clean {
		return false
	}
	r.written += copy(r.out[r.written:], text[r.at:end])
	r.at = end
	return true
}

// learn adds the pending key, unless it has an escape or there is no room.
func (r *roamer) learn() bool {
	if r.known == keySlots/2 {
		r.fullScans++
		if r.fullScans == reviewPeriod {
			clear(r.keys[:])
			r.nodes = r.nodes[:2]
			r.known = 0
			r.fullScans = 0
		}
		return false
	}
	key := knownKey{text: r.pending.text, context: r.pending.context}
	name := string(key.text[:key.context%vectorSize])
	if end, status := lex.StringBody(name+`"`, 0); status != lex.Clean || end != len(name) {
		return false
	}
	if parent := r.nodes[key.context>>nodeShift]; parent != nil {
		if node := parent.Child(name); node != nil {
			key.span = uint64(node.Field + 1)
			key.inner = uint64(len(r.nodes)) << nodeShift
			r.nodes = append(r.nodes, node)
		}
	}
	r.keys[r.vacant/unsafe.Sizeof(key)] = key
	r.known++
	return true
}
