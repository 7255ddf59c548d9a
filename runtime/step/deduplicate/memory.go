package deduplicate

import "iter"

// memory is keys with their times, which are in Unix microseconds.
type memory struct {
	within      int64
	byEventTime bool
	maxKeys     uint32
	keys        keySet
	// On the clock, keys expire in the order in which they came, and cohorts says when. With event time, times has
	// an element for each key, at the same position.
	cohorts queue[cohort]
	times   queue[int64]
	// evicted counts the keys that were forgotten before their time.
	evicted int
}

// cohort is a run of keys that were first seen at the same time.
type cohort struct {
	seen int64
	size uint32
}

// pass is the change that an event which is let through makes to the keys. If passed is 0, it adds one to the count of a
// known key. Otherwise it remembers the key from the time at, with passed as its count.
type pass struct {
	id     keyID
	passed uint32
	at     int64
}

func newMemory(config Config) *memory {
	return &memory{within: config.Within.Microseconds(), byEventTime: config.ByEventTime, maxKeys: uint32(min(config.MaxKeys, mostKeys))}
}

func (m *memory) isNear(a, b int64) bool { return max(a, b)-min(a, b) < m.within }

// find gives the entry of a key that still counts for an event at a time. With event time, an event never expires
// another key, so one that is far in the future does no harm.
func (m *memory) find(id keyID, at int64) *entry {
	s := m.keys.find(id)
	if s == nil || m.byEventTime && !m.isNear(*m.times.at(s.position), at) {
		return nil
	}
	return m.keys.entries.at(s.position)
}

// expire forgets the keys whose time on the clock is up.
func (m *memory) expire(now int64) {
	for m.within > 0 && m.cohorts.len() > 0 && now-m.cohorts.oldest().seen >= m.within {
		m.forgetOldest()
	}
}

// remember adds a key that find has not given.
func (m *memory) remember(p pass) {
	if m.keys.len() >= m.maxKeys {
		if m.keys.entries.oldest().passed > 0 && (!m.byEventTime || m.isNear(*m.times.oldest(), p.at)) {
			m.evicted++
		}
		m.forgetOldest()
	}
	if m.byEventTime {
		m.keys.supersede(p.id)
		m.times.push(p.at)
	} else {
		if m.cohorts.len() == 0 || m.cohorts.newest().seen != p.at && m.within > 0 {
			m.cohorts.push(cohort{seen: p.at})
		}
		m.cohorts.newest().size++
	}
	m.keys.add(entry{p.id, p.passed})
}

func (m *memory) forgetOldest() {
	m.keys.removeOldest()
	if m.byEventTime {
		m.times.pop()
		return
	}
	oldest := m.cohorts.oldest()
	oldest.size--
	if oldest.size == 0 {
		m.cohorts.pop()
	}
}

// replay does again what a pass has done.
func (m *memory) replay(p pass) {
	if p.passed > 0 {
		m.expire(p.at)
		m.keys.supersede(p.id)
		m.remember(p)
	} else if s := m.keys.find(p.id); s != nil {
		m.keys.entries.at(s.position).passed++
	}
	m.evicted = 0
}

// all yields one pass for each key. Replaying them into an empty memory gives the same keys, counts and times.
func (m *memory) all() iter.Seq[pass] {
	return func(yield func(pass) bool) {
		nextCohort := m.cohorts.head
		var present cohort
		for position := m.keys.entries.head; position != m.keys.entries.tail; position++ {
			if m.byEventTime {
				present = cohort{seen: *m.times.at(position), size: 1}
			} else if present.size == 0 {
				present = *m.cohorts.at(nextCohort)
				nextCohort++
			}
			present.size--
			e := m.keys.entries.at(position)
			if e.passed > 0 && !yield(pass{e.id, e.passed, present.seen}) {
				return
			}
		}
	}
}
