package simulation

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
)

// fate is what must become of a record.
type fate string

const (
	good fate = "good"
	// undecodable is no JSON, filtered and rejected are so by a step, and poison is refused by every destination.
	undecodable fate = "undecodable"
	filtered    fate = "filtered"
	rejected    fate = "rejected"
	poison      fate = "poison"
)

type record struct {
	id   int
	fate fate
	text string
}

func newRecord(id int, fate fate, padding int) record {
	text := fmt.Sprintf(`{"id":"#id%d#","fate":%q,"pad":%q}`, id, fate, strings.Repeat("x", padding))
	if fate == undecodable {
		text = fmt.Sprintf("#id%d# is no JSON %s", id, strings.Repeat("x", padding))
	}
	return record{id, fate, text}
}

// idsIn finds the records in any text that holds them.
func idsIn(text string) (ids []int) {
	for _, rest := range strings.Split(text, "#id")[1:] {
		digits, _, _ := strings.Cut(rest, "#")
		id, _ := strconv.Atoi(digits)
		ids = append(ids, id)
	}
	return ids
}

// ledger has the records that one place has made durable, in order.
type ledger struct {
	mu    sync.Mutex
	order []int
	times map[int]int
}

func (l *ledger) add(ids ...int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.times == nil {
		l.times = map[int]int{}
	}
	for _, id := range ids {
		l.times[id]++
	}
	l.order = append(l.order, ids...)
}

func (l *ledger) count(id int) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.times[id]
}

func (l *ledger) distinct() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.times)
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }
