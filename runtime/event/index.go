package event

import "github.com/pipec-dev/pipec/runtime/lex"

// index has the slots under a record, by key. Its hash reads at most three words, and is quicker than a map.
type index struct {
	all []*slot
	// buckets has the first slot of each chain. Its length is a power of two.
	buckets []*slot
}

func hashOf(key string) int {
	const odd = 0x9e3779b97f4a7c15
	hash := uint64(len(key))
	if len(key) >= 8 {
		hash += lex.Word(key) + lex.Word(key[(len(key)-8)/2:])*31 + lex.Word(key[len(key)-8:])*961
	} else {
		for i := range len(key) {
			hash = hash<<8 | uint64(key[i])
		}
	}
	return int((hash ^ hash>>32) * odd >> 40)
}

func (x *index) find(key string) *slot {
	if x.buckets == nil {
		return nil
	}
	s := x.buckets[hashOf(key)&(len(x.buckets)-1)]
	for s != nil && s.key != key {
		s = s.nextInBucket
	}
	return s
}

func (x *index) add(s *slot) {
	x.all = append(x.all, s)
	if 2*len(x.all) <= len(x.buckets) {
		x.link(s)
		return
	}
	x.buckets = make([]*slot, max(8, 4*len(x.buckets)))
	for _, each := range x.all {
		x.link(each)
	}
}

func (x *index) link(s *slot) {
	bucket := &x.buckets[hashOf(s.key)&(len(x.buckets)-1)]
	s.nextInBucket = *bucket
	*bucket = s
}
