package ir

import (
	"maps"
	"slices"
)

// dropDeadStores removes the changes to fields that are dropped before anything reads them.
//
// It tracks only top-level keys, since a store into a nested field also creates its parents, which outlive the field. A
// store that is merely overwritten stays, since it decides the order of the keys.
func dropDeadStores(f *Function) { f.Body, _ = liveStores(f.Body, liveness{}) }

// liveness says which fields may yet be read.
type liveness struct {
	byKey map[string]bool
	// others says whether the keys that are not in byKey may be read.
	others bool
}

func (l liveness) has(key string) bool {
	isLive, isListed := l.byKey[key]
	return isLive || !isListed && l.others
}

func (l *liveness) set(key string, isLive bool) {
	if l.byKey == nil {
		l.byKey = map[string]bool{}
	}
	l.byKey[key] = isLive
}

func (l liveness) clone() liveness { return liveness{maps.Clone(l.byKey), l.others} }

func (l liveness) or(other liveness) liveness {
	either := liveness{others: l.others || other.others}
	for _, side := range []liveness{l, other} {
		for key := range side.byKey {
			either.set(key, l.has(key) || other.has(key))
		}
	}
	return either
}

// liveStores goes through a block backwards, from what is live after it to what is live before it.
func liveStores(b Block, live liveness) (kept Block, before liveness) {
	for _, s := range slices.Backward(b) {
		switch s := s.(type) {
		case *Store:
			if !live.has(s.Path[0].Key) {
				continue
			}
		case *Remove:
			if !live.has(s.Path[0].Key) {
				continue
			}
			live.set(s.Path[0].Key, len(s.Path) > 1)
		case *Clear, *Leave:
			live = liveness{}
		case *Effect, *Map:
			live = liveness{others: true}
		case *Detect:
			s.Body, _ = liveStores(s.Body, liveness{})
			live = liveness{others: true}
		case *Unroll:
			s.Body, _ = liveStores(s.Body, liveness{})
			live = liveness{others: true}
		case *If, *Switch:
			live = liveInBranches(blocksOf(s), live)
		}
		live.read(s)
		kept = append(kept, s)
	}
	slices.Reverse(kept)
	return kept, live
}

func liveInBranches(branches []*Block, after liveness) (before liveness) {
	for _, branch := range branches {
		var live liveness
		*branch, live = liveStores(*branch, after.clone())
		before = before.or(live)
	}
	return before
}

func (l *liveness) read(s Statement) {
	for _, node := range nodesOf(s) {
		keys, isRead := readOf(node)
		if len(keys) > 0 {
			l.set(keys[0].Key, true)
		} else if isRead {
			*l = liveness{others: true}
		}
	}
}
