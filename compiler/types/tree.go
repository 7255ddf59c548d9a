package types

import (
	"hash/maphash"
	"iter"
)

// tree is an immutable sorted map; nil is empty. It is a treap ranked by the hash of the key, so equal
// key sets have equal shapes. Merging two versions of a type then costs only as much as they differ,
// which keeps long chains and diamonds of pipelines linear.
type tree[V comparable] struct {
	key         string
	value       V
	rank        uint64
	left, right *tree[V]
}

var rankSeed = maphash.MakeSeed()

func (t *tree[V]) get(key string) (value V, found bool) {
	for t != nil {
		switch {
		case key < t.key:
			t = t.left
		case key > t.key:
			t = t.right
		default:
			return t.value, true
		}
	}
	return value, false
}

func (t *tree[V]) has(key string) bool {
	_, found := t.get(key)
	return found
}

func (t *tree[V]) put(key string, value V) *tree[V] {
	return t.insert(&tree[V]{key: key, value: value, rank: maphash.String(rankSeed, key)})
}

func (t *tree[V]) insert(leaf *tree[V]) *tree[V] {
	switch {
	case t == nil:
		return leaf
	case leaf.key == t.key:
		return t.with(leaf.value, t.left, t.right)
	case leaf.rank > t.rank:
		left, _, right := t.split(leaf.key)
		return leaf.with(leaf.value, left, right)
	case leaf.key < t.key:
		return t.with(t.value, t.left.insert(leaf), t.right)
	default:
		return t.with(t.value, t.left, t.right.insert(leaf))
	}
}

// with gives t itself when nothing changes, so that versions stay shared.
func (t *tree[V]) with(value V, left, right *tree[V]) *tree[V] {
	if value == t.value && left == t.left && right == t.right {
		return t
	}
	return &tree[V]{key: t.key, value: value, rank: t.rank, left: left, right: right}
}

// split gives the keys below key, its value (or the zero value), and the keys above.
func (t *tree[V]) split(key string) (left *tree[V], value V, right *tree[V]) {
	switch {
	case t == nil:
		return nil, value, nil
	case key < t.key:
		left, value, right = t.left.split(key)
		return left, value, t.with(t.value, right, t.right)
	case key > t.key:
		left, value, right = t.right.split(key)
		return t.with(t.value, t.left, left), value, right
	default:
		return t.left, t.value, t.right
	}
}

// merge joins two trees. combine gets the zero value for a side that lacks the key, and must give v
// for (v, v). A nil combine joins two sets.
func merge[V comparable](a, b *tree[V], combine func(a, b V) V) *tree[V] {
	if a == b || b == nil && combine == nil {
		return a
	}
	if a == nil && combine == nil {
		return b
	}
	root := a
	if a == nil || b != nil && b.rank > a.rank {
		root = b
	}
	aLeft, aValue, aRight := a.split(root.key)
	bLeft, bValue, bRight := b.split(root.key)
	value := root.value
	if combine != nil {
		value = combine(aValue, bValue)
	}
	return root.with(value, merge(aLeft, bLeft, combine), merge(aRight, bRight, combine))
}

func (t *tree[V]) all() iter.Seq2[string, V] {
	return func(yield func(string, V) bool) { t.walk(yield) }
}

func (t *tree[V]) walk(yield func(string, V) bool) bool {
	return t == nil || t.left.walk(yield) && yield(t.key, t.value) && t.right.walk(yield)
}
