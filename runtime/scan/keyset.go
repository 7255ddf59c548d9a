package scan

import "github.com/pipec-dev/pipec/runtime/lex"

const (
	keySetBits = 10
	maxProbes  = 16
)

// keySet is a hash set of the keys of the open objects. It is never cleared: an entry is free again
// as soon as its object has closed.
type keySet [1 << keySetBits]struct {
	object            uint64
	depth, start, end uint32
}

// add puts text[start:end] among the keys of the innermost object. It reports false if the key is
// repeated, or if the set is too crowded to tell.
func (k *keySet) add(text string, start, end int, stack []frame) bool {
	key, depth := text[start:end], len(stack)-1
	object := stack[depth].object
	const golden = 0x9e3779b97f4a7c15
	var hash uint64
	switch {
	case len(key) >= 8:
		hash = lex.Word(key)*golden ^ lex.Word(key[len(key)-8:]) ^ lex.Word(key[len(key)/2-4:])>>3
	case start+8 <= len(text):
		hash = lex.Word(text[start:]) & (1<<(8*len(key)) - 1)
	default:
		for i := range len(key) {
			hash |= uint64(key[i]) << (8 * i)
		}
	}
	home := (hash ^ hash>>29 + uint64(depth)) * golden >> (64 - keySetBits)
	for probe := range uint64(maxProbes) {
		entry := &k[(home+probe*probe)%uint64(len(k))]
		isFree := entry.object == 0 || int(entry.depth) > depth || stack[entry.depth].object != entry.object
		if isFree {
			entry.object = object
			entry.depth = uint32(depth)
			entry.start, entry.end = uint32(start), uint32(end)
			return true
		}
		if entry.object == object && text[entry.start:entry.end] == key {
			return false
		}
	}
	return false
}
