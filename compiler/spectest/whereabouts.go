package spectest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/trace"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/trial"
)

// record is one record of a test's input, or a summary, with all that has become of it.
type record struct {
	title string
	fates []fate
	// forms has the record's text as it arrived, and the JSON of each event that it ended as. Expected values are
	// searched for in these.
	forms []string
}

// fate is the end of one event.
type fate struct {
	// sink is empty unless the event was sent.
	sink string
	text string
}

// recordsOf gives the records of a run that has followed its events.
func recordsOf(followed *trace.Trace, got *outcome) (records []*record) {
	byStart := map[*trace.Visit]*record{}
	for _, start := range followed.Starts {
		byStart[start] = recordAt(start)
		records = append(records, byStart[start])
	}
	for _, sink := range slices.Sorted(maps.Keys(got.sent)) {
		for _, output := range got.sent[sink] {
			visit := followed.At(output.After)
			if visit != nil {
				r := byStart[visit.Start()]
				r.fates = append(r.fates, fate{sink, fmt.Sprintf("went to sink %q", sink)})
				r.forms = append(r.forms, string(output.Event))
			}
		}
	}
	hasFailed := map[*trace.Visit]bool{}
	for _, l := range got.letters {
		failure := fate{text: fmt.Sprintf("became a dead letter in %s: %s", l.Component, l.Reason)}
		visit := followed.At(l.Origin.Offset)
		if visit == nil { // it could not be decoded
			records = append(records, &record{title: "the input " + excerpt(l.Raw), fates: []fate{failure}, forms: []string{l.Raw}})
			continue
		}
		hasFailed[visit] = true
		r := byStart[visit.Start()]
		r.fates = append(r.fates, failure)
	}
	for start, r := range byStart {
		for _, end := range start.Ends() {
			r.forms = append(r.forms, end.Event)
			if end.Loss() != "" && !hasFailed[end] {
				r.fates = append(r.fates, fate{text: lossAt(end)})
			}
		}
	}
	return records
}

func recordAt(start *trace.Visit) *record {
	switch arrival := start.Arrival; {
	case arrival == nil:
		return &record{title: "the summary " + excerpt(start.Event)}
	case arrival.Raw == "":
		return &record{title: "an input of " + arrival.Source}
	default:
		return &record{title: "the input " + excerpt(arrival.Raw), forms: []string{arrival.Raw}}
	}
}

// excerpt gives the start of a text's first line.
func excerpt(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	start := fmt.Sprintf("%.160s", line)
	if len(start) < len(strings.TrimSpace(text)) {
		start += "…"
	}
	return start
}

// lossAt says which step or rule has ended an event, and what it has decided by.
func lossAt(end *trace.Visit) string {
	text := fmt.Sprintf("was %s at %s: %s", end.Loss(), end.Where(), end.Title())
	var operands []string
	for _, operand := range end.Operands {
		operands = append(operands, excerpt(operand.String()))
	}
	if operands != nil {
		text += " (" + strings.Join(operands, ", ") + ")"
	}
	return text
}

// search finds the records from which a sink's missing events should have come. Nothing ties an expected event to an
// input, so it takes the record that shows most of the event's values.
type search struct {
	sink    string
	records func() []*record
	// shown has the records that earlier events have taken.
	shown map[*record]bool
}

// likeliest gives the record that most likely should have become an expected event. It considers only records of which
// some event did not reach the sink, and gives nil if there are none.
func (s search) likeliest(want model.Expected) (best *record) {
	var bestRank []int
	for _, r := range s.records() {
		if !slices.ContainsFunc(r.fates, func(f fate) bool { return f.sink != s.sink }) {
			continue
		}
		hasArrived := slices.ContainsFunc(r.fates, func(f fate) bool { return f.sink == s.sink })
		rank := []int{likeness(want, r.forms), oneIf(!hasArrived), oneIf(!s.shown[r])}
		if slices.Compare(rank, bestRank) > 0 {
			best = r
			bestRank = rank
		}
	}
	return best
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// hasLikelier reports whether a record that has gone elsewhere is more like the event than an output of the sink is.
func (s search) hasLikelier(want model.Expected, output trial.Output) bool {
	r := s.likeliest(want)
	return r != nil && likeness(want, r.forms) > likeness(want, []string{string(output.Event), received(output)})
}

// whereabouts says what has become of the likeliest record.
func (s search) whereabouts(want model.Expected) []string {
	r := s.likeliest(want)
	if s.records() == nil { // there was no input, or it could not be followed
		return nil
	}
	if r == nil {
		return []string{"      no input was filtered, became a dead letter or went to another sink"}
	}
	s.shown[r] = true
	var texts []string
	for _, f := range r.fates {
		texts = append(texts, "        "+f.text)
	}
	slices.Sort(texts)
	texts = slices.Compact(texts)
	return append([]string{"      the nearest is " + r.title + ", which"}, texts[:min(len(texts), maxShown)]...)
}

// likeness counts the scalars of an expected event that appear in any of the forms. A scalar that appears under the
// same key counts twice.
func likeness(want model.Expected, forms []string) (score int) {
	if isRecord(want.JSON) || isList(want.JSON) {
		for _, part := range want.Parts {
			score += likeness(part, forms)
		}
		return score
	}
	text := want.JSON
	if strings.HasPrefix(text, `"`) {
		text = cmp.Or(lex.KeyText(text), text)
	}
	field := string(lex.AppendQuoted(nil, want.Key)) + ":" + want.JSON
	for _, form := range forms {
		hasField := strings.Contains(form, field+",") || strings.Contains(form, field+"}")
		score = max(score, oneIf(hasField)+oneIf(hasField || strings.Contains(form, text)))
	}
	return score
}
