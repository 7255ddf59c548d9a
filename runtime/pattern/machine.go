package pattern

import (
	"regexp/syntax"
	"unicode/utf8"
)

// machine runs a marked expression by following all ways to match at once, one character at a time. So its time is
// linear in the text, and its memory does not depend on the text. It is for one goroutine.
type machine struct {
	program *syntax.Prog
	text    string
	// current has the ways that wait at the position, and next those that have passed its character.
	current, next threads
	// visited has, for each instruction, the last round that reached it. A round fills one list of threads.
	visited []int
	round   int
	// fresh has the offsets of a way that has only begun.
	fresh []int
}

// threads are ways to match, the preferred one first. Each has an instruction, and a stretch of the offsets.
type threads struct {
	instructions []uint32
	offsets      []int
}

func (t *threads) clear() { t.instructions, t.offsets = t.instructions[:0], t.offsets[:0] }

func newMachine(program *syntax.Prog) *machine {
	return &machine{program: program, visited: make([]int, len(program.Inst))}
}

func (m *machine) find(text string, at []int) (found bool) {
	m.text = text
	m.fresh = m.fresh[:0]
	for range at {
		m.fresh = append(m.fresh, -1)
	}
	m.current.clear()
	m.round++
	for i := 0; i <= len(text) && (!found || len(m.current.instructions) > 0); i = Next(text, i) {
		if !found {
			m.fresh[0] = i
			m.follow(&m.current, uint32(m.program.Start), i, m.fresh)
		}
		hasMatch := m.step(i, at)
		found = found || hasMatch
	}
	m.text = ""
	return found
}

// step moves the current threads past the character at i. If one has matched, it copies its offsets and drops those
// that are less preferred.
func (m *machine) step(i int, at []int) (hasMatch bool) {
	m.next.clear()
	m.round++
	r, size := utf8.DecodeRuneInString(m.text[i:])
	for n, index := range m.current.instructions {
		instruction, offsets := &m.program.Inst[index], m.current.offsets[n*len(at):][:len(at)]
		if instruction.Op == syntax.InstMatch {
			copy(at, offsets)
			at[1] = i
			hasMatch = true
			break
		}
		if size > 0 && instruction.MatchRune(r) {
			m.follow(&m.next, instruction.Out, i+size, offsets)
		}
	}
	m.current, m.next = m.next, m.current
	return hasMatch
}

// follow adds the threads that an instruction leads to without taking a character. It leaves offsets as they were.
func (m *machine) follow(list *threads, index uint32, i int, offsets []int) {
	for m.visited[index] != m.round {
		m.visited[index] = m.round
		instruction := &m.program.Inst[index]
		index = m.pass(list, index, instruction, i, offsets)
	}
}

// pass does one instruction, and gives the one to go on with. At the end of a way that is the same one.
func (m *machine) pass(list *threads, index uint32, instruction *syntax.Inst, i int, offsets []int) uint32 {
	switch instruction.Op {
	case syntax.InstFail:
	case syntax.InstNop:
		return instruction.Out
	case syntax.InstAlt, syntax.InstAltMatch:
		m.follow(list, instruction.Out, i, offsets)
		return instruction.Arg
	case syntax.InstEmptyWidth:
		if instruction.MatchEmptyWidth(m.runeAt(i-1), m.runeAt(i)) {
			return instruction.Out
		}
	case syntax.InstCapture:
		slot := int(instruction.Arg)
		if slot < len(offsets) {
			earlier := offsets[slot]
			offsets[slot] = i
			m.follow(list, instruction.Out, i, offsets)
			offsets[slot] = earlier
			break
		}
		guard := slot/2 - firstMark
		if guard < 0 || guard >= len(Guards) || Guards[guard].Holds(m.text, i) {
			return instruction.Out
		}
	default:
		list.instructions = append(list.instructions, index)
		list.offsets = append(list.offsets, offsets...)
	}
	return index
}

// runeAt gives -1 outside the text. It does not decode, since assertions tell only ASCII characters apart.
func (m *machine) runeAt(i int) rune {
	if i < 0 || i >= len(m.text) {
		return -1
	}
	return rune(m.text[i])
}
