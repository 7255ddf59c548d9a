package parse

import "github.com/pipec-dev/pipec/runtime/lex"

const (
	// longestLead is the most bytes of a lead that is remembered.
	longestLead = 4 * wordSize
	leadBits    = 9
	leadProbes  = 4
)

// knownLead is a lead that has been seen, with what it means.
type knownLead struct {
	// words hold the lead's bytes and then zeros. masks have ones for those bytes.
	words, masks [longestLead / wordSize]uint64
	length       int
	slot         int
	// next is the lead that last followed this one. It is only a guess, and never nil.
	next *knownLead
}

// isAt reports whether the lead starts at text[at]. It may miss one near the end of the text.
func (l *knownLead) isAt(text string, at int) bool {
	if len(text)-at < 2*wordSize {
		return false
	}
	head := text[at : at+2*wordSize]
	return lex.Word(head)&l.masks[0] == l.words[0] && lex.Word(head[wordSize:])&l.masks[1] == l.words[1] && l.length <= 2*wordSize
}

// leadMemory remembers which lead followed which. Devices write their keys in a steady order, so most keys
// then cost one comparison. It has a fixed size: a new lead may take the place of an old one.
type leadMemory struct {
	slots keySlots
	table *[1 << leadBits]knownLead
	// first stands before each text, and long for any lead that is too long to remember. Neither matches a text.
	first, long knownLead
}

// start gives the lead that stands before a text.
func (m *leadMemory) start() *knownLead {
	if m.table == nil {
		m.table = new([1 << leadBits]knownLead)
		m.long = knownLead{words: [4]uint64{1}, next: &m.long}
		m.first = m.long
	}
	return &m.first
}

// after gives the lead at text[at], or nil if no pair is left. It notes that this lead followed previous.
func (m *leadMemory) after(previous *knownLead, text string, at int) *knownLead {
	lead := leadAt(text, at)
	if lead == "" {
		return nil
	}
	if len(lead) > longestLead {
		m.long.length = len(lead)
		m.long.slot = m.slots.of(keyOf(lead))
		return &m.long
	}
	previous.next = m.find(lead)
	return previous.next
}

// find gives a lead's entry in the table, which it makes if there is none.
func (m *leadMemory) find(lead string) *knownLead {
	const golden = 0x9e3779b97f4a7c15
	words := wordsOf(lead)
	hash := (((words[0]*golden^words[1])*golden^words[2])*golden ^ words[3]) * golden
	home := hash >> (64 - leadBits)
	var entry *knownLead
	for probe := range uint64(leadProbes) {
		entry = &m.table[(home+probe)%uint64(len(m.table))]
		if entry.words == words {
			return entry
		}
		if entry.length == 0 {
			break
		}
	}
	const allBits = "\xff\xff\xff\xff\xff\xff\xff\xff"
	masks := wordsOf((allBits + allBits + allBits + allBits)[:len(lead)])
	*entry = knownLead{words: words, masks: masks, length: len(lead), slot: m.slots.of(keyOf(lead)), next: &m.long}
	return entry
}

// wordsOf pads a lead with zeros. Since a lead ends with =, different leads give different words.
func wordsOf(lead string) [longestLead / wordSize]uint64 {
	var padded [longestLead]byte
	copy(padded[:], lead)
	var words [longestLead / wordSize]uint64
	for i := range words {
		words[i] = lex.Word(lex.View(padded[i*wordSize:]))
	}
	return words
}
