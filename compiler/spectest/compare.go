package spectest

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/standin"
	"github.com/pipec-dev/pipec/compiler/types"
	"github.com/pipec-dev/pipec/runtime/trial"
)

// maxShown bounds the events of each kind that one failure prints.
const maxShown = 10

// maxCompared bounds the events among which the nearest to a missing one is sought.
const maxCompared = 1000

// compare says how a sink's events differ from the expected ones. records runs the test again with a trace, so it is
// called only if an event is missing.
func compare(expectation model.Expectation, sent []trial.Output, records func() []*record) (problems []string) {
	missing, extraAt := pairOff(expectation.Events, eventsOf(sent))
	if len(missing) == 0 && (len(extraAt) == 0 || expectation.AllowsOthers) {
		return nil
	}
	var extra []trial.Output
	for _, index := range extraAt {
		extra = append(extra, sent[index])
	}
	problems = append(problems, heading(expectation, len(sent)))
	search := search{sink: expectation.Sink.Value, records: records, shown: map[*record]bool{}}
	for i, want := range missing[:min(len(missing), maxShown)] {
		problems = append(problems, "  - "+spell(want))
		at := nearest(want, extra)
		seemsLost := at < 0 || search.hasLikelier(want, extra[at])
		if seemsLost {
			problems = append(problems, search.whereabouts(want)...)
		}
		// If enough unexpected events are left for all the missing ones, the nearest is shown even so: it may be
		// the missing event with other values.
		isShort := len(missing)-i > len(extra) || expectation.AllowsOthers
		if seemsLost && isShort {
			continue
		}
		problems = append(problems, "  + "+string(extra[at].Event))
		problems = append(problems, explain(want, extra[at], expectation.File != nil)...)
		extra = slices.Delete(extra, at, at+1)
	}
	if expectation.AllowsOthers {
		extra = nil
	}
	for _, output := range extra[:min(len(extra), maxShown)] {
		problems = append(problems, "  + "+string(output.Event))
	}
	hidden := max(len(missing)-maxShown, 0) + max(len(extra)-maxShown, 0)
	if hidden > 0 {
		problems = append(problems, fmt.Sprintf("  and %d more", hidden))
	}
	if expectation.File != nil {
		problems = append(problems, "  if the change is meant, run pipec test --update")
	}
	return problems
}

func eventsOf(sent []trial.Output) (events []string) {
	for _, output := range sent {
		events = append(events, string(output.Event))
	}
	return events
}

func heading(expectation model.Expectation, sent int) string {
	want := standin.Counted(len(expectation.Events), "event")
	switch {
	case expectation.AllowsOthers:
		want = "at least " + want
	case expectation.File != nil:
		want = fmt.Sprintf("the %s of %s", want, model.TestFile(*expectation.File))
	}
	return fmt.Sprintf("sink %q: want %s, got %d (- wanted, + got)", expectation.Sink.Value, want, sent)
}

// nearest gives the index of the output that differs least from an expected event, or -1 if there are no outputs. It
// compares both what the sink received and the body that it sent.
func nearest(want model.Expected, outputs []trial.Output) int {
	var distances []int
	for _, output := range outputs[:min(len(outputs), maxCompared)] {
		distances = append(distances, min(len(differences(nil, want, string(output.Event))), len(differences(nil, want, received(output)))))
	}
	if distances == nil {
		return -1
	}
	return slices.Index(distances, slices.Min(distances))
}

// explain says why an output is not the one that is wanted.
func explain(want model.Expected, got trial.Output, isGolden bool) (lines []string) {
	if fits(want, received(got)) {
		return []string{"      the sink gets the wanted event, but sends its body: expect that"}
	}
	hasOnlyMore := true
	for _, d := range differences(nil, want, string(got.Event)) {
		const absent = "no such field"
		line := fmt.Sprintf("want %s, got %s", cmp.Or(d.want, absent), cmp.Or(d.got, absent))
		if len(d.path) > 0 {
			line = types.PathText(d.path) + ": " + line
		}
		lines = append(lines, "      "+line)
		hasOnlyMore = hasOnlyMore && d.want == "" && !d.isForbidden
	}
	if hasOnlyMore && !isGolden {
		lines = append(lines, "      to allow other fields, end the struct that has them with ...")
	}
	return lines
}

func compareDeadLetters(want int, letters []letter) (problems []string) {
	got := 0
	for _, l := range letters {
		got += max(l.Count, 1)
	}
	if got == want {
		return nil
	}
	problems = append(problems, fmt.Sprintf("want %s, got %d", standin.Counted(want, "dead letter"), got))
	for _, l := range letters[:min(len(letters), maxShown)] {
		problems = append(problems, fmt.Sprintf("  %s: %s: %.200q", l.Component, l.Reason, l.Raw))
	}
	return problems
}
