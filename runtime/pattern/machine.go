package pattern

import (
	"regexp/syntax"
	"unicode/utf8"
)

// machine is a Pike VM for a Marked expression: it follows every possible match at once, each as a "thread", one
// character at a time. So its time is linear in the text, and its memory does not depend on the text. It is for one
// goroutine.
type machine struct {
	program *syntax.Prog
	text    string
	// current has the threads that wait at the present position, and next those that have consumed its character.
	current, next threads
	// visited has, for each instruction, the last round that reached it. A round fills one list of threads.
	visited []int
	round   int
	// fresh has the group offsets with which a new thread starts.
	fresh []int
}

// threads lists partial matches, the preferred one first. Thread n waits at instructions[n], and owns the nth equal
// share of offsets.
type threads struct {
	instructions []uint32
	offsets      []int
}

func (t *threads) clear() {
	t.instructions = t.instructions[:0]
	t.offsets = t.offsets[:0]
}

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
		instruction := &m.program.Inst[index]
		offsets := m.current.offsets[n*len(at):][:len(at)]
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

// pass runs one instruction, and gives the index of the next. If the thread ends or must wait for a character, it gives
// the same index, which ends follow's loop.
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
		// This group is not wanted, or stands for a guard or a token. Only a guard can stop the thread.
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
