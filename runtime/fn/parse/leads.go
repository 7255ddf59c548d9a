package parse

import "strings"

// A "lead" is the text that leads up to a value: from the end of the previous value through the next = outside quotes,
// such as ` user=`. Its key is its last word, without quotes, or all that stands in quotes before the =.

const (
	// longestLead is the most bytes of a lead that is remembered. Most leads end within headSize.
	longestLead = 4 * wordSize
	headSize    = 2 * wordSize
	// The hash table of leads has 1<<leadBits entries, and a lookup tries leadProbes of them in a row.
	leadBits   = 10
	leadProbes = 4
)

// leadWords are a lead's bytes and then zeros. Since a lead ends with =, different leads have different words.
type leadWords [longestLead / wordSize]uint64

// leadMasks has, for each length, ones in the bytes that a lead of that length fills.
var leadMasks = func() (masks [longestLead + 1]leadWords) {
	for i := range longestLead {
		masks[i+1] = masks[i]
		masks[i+1][i/wordSize] |= 0xff << (i % wordSize * 8)
	}
	return masks
}()

// knownLead is a lead that has been seen, with what it means.
type knownLead struct {
	// next is the lead that last followed this one. It is only a guess, and never nil.
	next         *knownLead
	length, slot int
	words, masks leadWords
	// keyStart and keyEnd count back from the lead's end.
	keyStart, keyEnd int
}

// headIsAt compares the lead's first headSize bytes with the text at a place, and tailIsAt the others.
func (l *knownLead) headIsAt(source padded, at int) bool {
	return source.word(at, 0)&l.masks[0] == l.words[0] && source.word(at, 1)&l.masks[1] == l.words[1]
}

func (l *knownLead) tailIsAt(source padded, at int) bool {
	return source.word(at, 2)&l.masks[2] == l.words[2] && source.word(at, 3)&l.masks[3] == l.words[3]
}

// key gives the lead's key, from a text that ends with the lead.
func (l *knownLead) key(text string) string { return text[len(text)-l.keyStart : len(text)-l.keyEnd] }

func startsWord(lead string, at int) bool {
	return at == 0 || lead[at-1] <= ' ' || isSeparator(lead[at-1])
}

// describe finds the lead's key, and the slot of that key.
func (l *knownLead) describe(lead string, slots keySlots) {
	end := len(lead) - 1
	start := end
	for !startsWord(lead, start) {
		start--
	}
	if strings.HasSuffix(lead, `"=`) {
		opening := strings.LastIndexByte(lead[:end-1], '"')
		if opening >= 0 && startsWord(lead, opening) {
			start = opening
		}
	}
	for start < end && lead[start] == '"' {
		start++
	}
	for start < end && lead[end-1] == '"' {
		end--
	}
	l.length = len(lead)
	l.slot = slots.of(lead[start:end])
	l.keyStart = len(lead) - start
	l.keyEnd = len(lead) - end
}

// leadMemory remembers which lead followed which. Devices write their keys in a steady order, so most keys
// then cost one comparison. It has a fixed size: a new lead may take the place of an old one.
type leadMemory struct {
	slots keySlots
	// table is made for the first text, so that a picker that is never used costs little.
	table *[1 << leadBits]knownLead
	// first is a placeholder whose next is the lead that the last text began with. long describes the current lead
	// when that cannot be remembered. Both have words with no masks, so neither ever matches a text.
	first, long knownLead
}

// start gives the lead that stands before a text.
func (m *leadMemory) start() *knownLead {
	if m.table == nil {
		m.table = new([1 << leadBits]knownLead)
		m.long = knownLead{words: leadWords{1}, next: &m.long}
		m.first = m.long
	}
	return &m.first
}

// after gives the lead at text[at], or nil if no pair is left. It notes that this lead followed previous.
func (m *leadMemory) after(previous *knownLead, text string, source padded, at int) *knownLead {
	guess := previous.next
	if guess.headIsAt(source, at) && guess.tailIsAt(source, at) {
		return guess
	}
	length := strings.IndexByte(text[at:], '=') + 1
	switch {
	case length == 0:
		return nil
	case length > longestLead:
		return m.unremembered(text[at:])
	}
	masks := &leadMasks[length]
	words := leadWords{
		source.word(at, 0) & masks[0], source.word(at, 1) & masks[1],
		source.word(at, 2) & masks[2], source.word(at, 3) & masks[3],
	}
	entry, isKnown := m.find(&words)
	if !isKnown {
		_, isSelfContained := leadLength(text[at:])
		if !isSelfContained {
			return m.unremembered(text[at:])
		}
		*entry = knownLead{words: words, masks: *masks, next: &m.long}
		entry.describe(text[at:at+length], m.slots)
	}
	previous.next = entry
	return entry
}

// unremembered gives the lead that text starts with, or nil if no pair is left, without a place in the table.
func (m *leadMemory) unremembered(text string) *knownLead {
	length, _ := leadLength(text)
	if length == 0 {
		return nil
	}
	m.long.describe(text[:length], m.slots)
	return &m.long
}

// find gives a lead's entry in the table, or else the entry to overwrite with it.
func (m *leadMemory) find(words *leadWords) (entry *knownLead, isKnown bool) {
	const golden = 0x9e3779b97f4a7c15 // 2^64 divided by the golden ratio, the usual factor for hashing
	hash := (words[0]*golden ^ words[1]) + (words[2]*golden^words[3])>>1
	home := (hash ^ hash>>32) * golden >> (64 - leadBits)
	for probe := range uint64(leadProbes) {
		entry = &m.table[(home+probe)%uint64(len(m.table))]
		own := &entry.words
		if own[0] == words[0] && own[1] == words[1] && own[2] == words[2] && own[3] == words[3] {
			return entry, true
		}
		if entry.length == 0 {
			break
		}
	}
	return entry, false
}
