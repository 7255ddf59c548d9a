package sigma

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Rules are ready to be matched. Goroutines may share them.
type Rules struct {
	fields []Field
	// guards is the group whose conditions are the guards. groups has the rules behind each guard.
	guards group
	groups []group
	rules  []rule

	// The parts of all groups are numbered together.
	conditions []condition
	terms      []term
	leaves     []leaf
	checks     []check
	columns    []column
	needles    []needle
	effects    []int32
}

// rule has the parts of a rule that a trace reports on. Matching itself needs only the rule's condition.
type rule struct {
	guard      int
	selections []term
}

// group is conditions that are evaluated for the same events.
type group struct {
	// columns are those that have triggers.
	columns []int32
	// untriggered are the conditions that have no trigger, and so are always evaluated.
	untriggered []int32
}

// condition is the whole test of a guard or of a rule.
type condition struct {
	term term
	// owner is the index of the guard or the rule.
	owner int
}

// term is a Node in the form that is evaluated.
type term struct {
	kind termKind
	// The operands are terms[index:end]. A leaf is leaves[index], and a check is checks[index].
	index, end int32
	// column repeats a leaf's column, so that evaluation need not load the leaf.
	column int32
}

type termKind uint8

const (
	allTerm termKind = iota
	anyTerm
	notTerm
	leafTerm
	// partialTerm is a leaf that has unsought literals.
	partialTerm
	checkTerm
)

// leaf is literals of which a field must have one. The rules of a group share equal leaves.
type leaf struct {
	column int32
	// unsought are literals that are too common to be worth finding in every event.
	unsought []string
}

// MustLoad reads text that the compiler has written: an Entry on each line.
func MustLoad(text string) *Rules {
	b := newBuilder()
	decoder := json.NewDecoder(strings.NewReader(text))
	for decoder.More() {
		var entry Entry
		err := decoder.Decode(&entry)
		if err != nil {
			panic(fmt.Errorf("reading the compiled Sigma rules: %w", err))
		}
		b.add(entry)
	}
	return b.finish()
}
