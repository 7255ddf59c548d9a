package deduplicate

import "github.com/pipec-dev/pipec/runtime/step/internal/digest"

const (
	// mostKeys keeps the slots within reach of a 32-bit hash.
	mostKeys    = 1 << 30
	fewestSlots = 64
)

// keyID is a key's 128-bit digest. It is held as uint32s so that an entry takes 20 bytes, without padding.
type keyID [4]uint32

func newKeyID(d digest.Digest) keyID {
	return keyID{uint32(d.Lo), uint32(d.Lo >> 32), uint32(d.Hi), uint32(d.Hi >> 32)}
}

// hash is never 0, which marks a free slot.
func (id keyID) hash() uint32 { return id[0] | 1<<31 }

type entry struct {
	id keyID
	// passed counts the events with this key that were let through. It is 0 once a later entry has superseded this one.
	passed uint32
}

// slot repeats a part of the digest, so that probing and moving it never touch the entry.
type slot struct{ hash, position uint32 }

// keySet is a queue of keys with a linear-probing index. It takes half the memory of a map beside a
// queue, and leaves no tombstones when keys come and go for ever.
type keySet struct {
	entries queue[entry]
	slots   []slot
	// touched only keeps the compiler from leaving out the reads of touch.
	touched uint32
}

func (k *keySet) len() uint32 { return k.entries.len() }

func (k *keySet) mask() uint32 { return uint32(len(k.slots) - 1) }

func (k *keySet) find(id keyID) *slot {
	if k.slots == nil {
		return nil
	}
	hash, mask := id.hash(), k.mask()
	for i := hash & mask; k.slots[i].hash != 0; i = (i + 1) & mask {
		if k.slots[i].hash == hash {
			if k.entries.at(k.slots[i].position).id == id {
				return &k.slots[i]
			}
		}
	}
	return nil
}

// touch prefetches the slots and the entries that a search for some keys is likely to need. No read in a loop
// depends on the one before, so the processor waits for all their cache misses at once.
func (k *keySet) touch(ids []keyID) {
	mask := k.mask()
	sum := uint32(0)
	for _, id := range ids {
		sum += k.slots[id.hash()&mask].hash
	}
	for _, id := range ids {
		hash := id.hash()
		i := hash & mask
		for k.slots[i].hash != 0 && k.slots[i].hash != hash {
			i = (i + 1) & mask
		}
		if k.slots[i].hash == hash {
			sum += k.entries.at(k.slots[i].position).passed
		}
	}
	k.touched = sum
}

// add takes a key that is not in the set.
func (k *keySet) add(e entry) {
	if int(k.len()) >= len(k.slots)/4*3 {
		k.resize(max(2*len(k.slots), fewestSlots))
	}
	position := k.entries.push(e)
	k.index(slot{e.id.hash(), position})
}

func (k *keySet) index(s slot) {
	mask := k.mask()
	i := s.hash & mask
	for k.slots[i].hash != 0 {
		i = (i + 1) & mask
	}
	k.slots[i] = s
}

func (k *keySet) resize(size int) {
	old := k.slots
	k.slots = make([]slot, size)
	for _, s := range old {
		if s.hash != 0 {
			k.index(s)
		}
	}
}

// supersede takes a key out of the set, if it is there. Its entry keeps its place in the queue.
func (k *keySet) supersede(id keyID) {
	if s := k.find(id); s != nil {
		k.entries.at(s.position).passed = 0
		k.unindex(*s)
	}
}

func (k *keySet) unindex(s slot) {
	mask := k.mask()
	gap := s.hash & mask
	for k.slots[gap] != s {
		gap = (gap + 1) & mask
	}
	// Each later slot of the run moves into the gap, unless the gap lies before the slot that its hash points to.
	for i := (gap + 1) & mask; k.slots[i].hash != 0; i = (i + 1) & mask {
		if (i-k.slots[i].hash)&mask >= (i-gap)&mask {
			k.slots[gap] = k.slots[i]
			gap = i
		}
	}
	k.slots[gap] = slot{}
}

func (k *keySet) removeOldest() {
	if oldest := k.entries.oldest(); oldest.passed > 0 {
		k.unindex(slot{oldest.id.hash(), k.entries.head})
	}
	k.entries.pop()
	if len(k.slots) > fewestSlots && int(k.len()) < len(k.slots)/16 {
		k.resize(len(k.slots) / 2)
	}
}
