package detect

import (
	"encoding/json"
	"slices"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Verdict tells a trace what one rule has made of an event.
type Verdict struct {
	Title   string `json:"title"`
	Matches bool   `json:"matches"`
	// Held and Failed have the names of its selections.
	Held   []string `json:"held,omitempty"`
	Failed []string `json:"failed,omitempty"`
	// Lacks is set in a verdict that stands for all the rules that choose their events by this absent field.
	Lacks string `json:"lacks,omitempty"`
}

// mostNearMisses keeps a trace readable with thousands of rules.
const mostNearMisses = 5

// nearMiss is a rule that does not match, though some of its selections hold because of what the event has.
type nearMiss struct {
	Verdict
	hits int
}

// Verdicts gives a list with a Verdict for each rule that matches, and then for the nearest misses. It must run between
// Begin and Next. selections has the names of each rule's selections, and
// given is how many values Begin was given.
func (d *Detector) Verdicts(selections [][]string, given int) value.Value {
	// A selection such as `field: null` holds for an empty event too, and so says nothing of this one.
	onEmpty := d.compiled.NewMatcher(d.w.Table)
	onEmpty.Match(&event.Event{JSON: "{}", Spans: make([]scan.Span, d.w.Table.Len())}, make([]value.Value, given)...)

	var verdicts []Verdict
	var misses []nearMiss
	for rule, names := range selections {
		if !d.matcher.Sees(rule) {
			continue
		}
		verdict := Verdict{Title: d.text(rule, "title"), Matches: slices.Contains(d.pending, rule)}
		hits := 0
		for i, name := range names {
			if !d.matcher.Selected(rule, i) {
				verdict.Failed = append(verdict.Failed, name)
				continue
			}
			verdict.Held = append(verdict.Held, name)
			if !onEmpty.Selected(rule, i) {
				hits++
			}
		}
		if verdict.Matches {
			verdicts = append(verdicts, verdict)
		} else if hits > 0 {
			misses = append(misses, nearMiss{verdict, hits})
		}
	}
	slices.SortStableFunc(misses, func(a, b nearMiss) int { return b.hits - a.hits })
	for _, miss := range misses[:min(len(misses), mostNearMisses)] {
		verdicts = append(verdicts, miss.Verdict)
	}
	lacking := d.matcher.Lacks()
	if lacking != "" {
		verdicts = append(verdicts, Verdict{Title: "Windows rules", Lacks: lacking})
	}
	text, _ := json.Marshal(verdicts) // texts and booleans always encode
	return value.JSON(string(text))
}
