package event

import (
	"encoding/binary"

	"github.com/pipec-dev/pipec/runtime/lex"
)

// index is a hash table of the slots under a record, by key. It is quicker than a map, since it hashes and compares
// most keys as two machine words.
type index struct {
	all []*slot
	// entries is the table, with linear probing. Its length is a power of two.
	entries []entry
}

type entry struct {
	ends   ends
	length int
	slot   *slot
}

// ends are the first and the last bytes of a key. With its length, they identify a key of up to wholeInEnds bytes.
type ends struct{ first, last uint64 }

const wholeInEnds = 16

func endsOf(key string) ends {
	switch n := len(key); {
	case n >= 8:
		return ends{lex.Word(key), lex.Word(key[n-8:])}
	case n >= 4:
		return ends{uint64(binary.LittleEndian.Uint32(lex.Bytes(key))), uint64(binary.LittleEndian.Uint32(lex.Bytes(key[n-4:])))}
	case n > 0:
		return ends{uint64(key[0]), uint64(key[n/2])<<8 | uint64(key[n-1])}
	}
	return ends{}
}

// placeOf gives the entry of a key, or the free one where it belongs.
func (x *index) placeOf(key string) *entry {
	const golden = 0x9e3779b97f4a7c15 // 2^64 divided by the golden ratio, which spreads the bits well
	sought := endsOf(key)
	hash := sought.first + sought.last*961 + uint64(len(key))
	if len(key) > wholeInEnds {
		hash += lex.Word(key[(len(key)-8)/2:]) * 31
	}
	for i := int((hash ^ hash>>32) * golden >> 40); ; i++ {
		e := &x.entries[i&(len(x.entries)-1)]
		if e.slot == nil || e.ends == sought && e.length == len(key) && (len(key) <= wholeInEnds || e.slot.key == key) {
			return e
		}
	}
}

func (x *index) find(key string) *slot {
	if x.entries == nil {
		return nil
	}
	return x.placeOf(key).slot
}

func (x *index) add(s *slot) {
	x.all = append(x.all, s)
	if 3*len(x.all) <= len(x.entries) {
		x.enter(s)
		return
	}
	x.entries = make([]entry, max(8, 2*len(x.entries)))
	for _, each := range x.all {
		x.enter(each)
	}
}

func (x *index) enter(s *slot) { *x.placeOf(s.key) = entry{endsOf(s.key), len(s.key), s} }
