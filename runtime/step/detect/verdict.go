package detect

import (
	"encoding/json"
	"slices"

	"github.com/pipec-dev/pipec/runtime/value"
)

// Verdict tells a trace what one rule has made of an event.
type Verdict struct {
	Title   string `json:"title"`
	Matches bool   `json:"matches"`
	// Held and Failed have the names of its selections.
	Held   []string `json:"held,omitempty"`
	Failed []string `json:"failed,omitempty"`
}

// mostNearMisses keeps a trace readable with thousands of rules.
const mostNearMisses = 5

// Verdicts gives a list with a Verdict for each rule that matches, and then for the others in which most selections
// hold. It must run between Begin and Next. selections has the names of each rule's.
func (d *Detector) Verdicts(selections [][]string) value.Value {
	var matches, misses []Verdict
	for rule, names := range selections {
		if !d.matcher.Sees(rule) {
			continue
		}
		verdict := Verdict{Title: d.text(rule, "title"), Matches: slices.Contains(d.pending, rule)}
		for i, name := range names {
			if d.matcher.Selected(rule, i) {
				verdict.Held = append(verdict.Held, name)
			} else {
				verdict.Failed = append(verdict.Failed, name)
			}
		}
		if verdict.Matches {
			matches = append(matches, verdict)
		} else if verdict.Held != nil {
			misses = append(misses, verdict)
		}
	}
	slices.SortStableFunc(misses, func(a, b Verdict) int { return len(b.Held) - len(a.Held) })
	shown := append(matches, misses[:min(len(misses), mostNearMisses)]...)
	text, _ := json.Marshal(shown) // texts and booleans always encode
	return value.JSON(string(text))
}
