package spectest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
	"github.com/pipec-dev/pipec/runtime/value"
)

// maxShown bounds the events that one failure prints.
const maxShown = 10

// compare pairs equal events off, and then each missing one with the nearest that came in its place.
func compare(expectation model.Expectation, got []string) (problems []string) {
	var c value.Context
	unmatched := map[string]int{}
	identity := func(event string) string { return string(c.AppendIdentity(nil, value.JSON(event))) }
	without := func(events, others []string) []string {
		clear(unmatched)
		for _, other := range others {
			unmatched[identity(other)]++
		}
		return slices.DeleteFunc(slices.Clone(events), func(event string) bool {
			unmatched[identity(event)]--
			return unmatched[identity(event)] >= 0
		})
	}
	missing, extra := without(expectation.Events, got), without(got, expectation.Events)
	if len(missing)+len(extra) == 0 {
		return nil
	}
	problems = append(problems, fmt.Sprintf("sink %q: want %d events, got %d (- wanted, + got)", expectation.Sink.Value, len(expectation.Events), len(got)))
	for _, want := range missing[:min(len(missing), maxShown)] {
		if problems = append(problems, "  - "+want); len(extra) > 0 {
			nearest := slices.MinFunc(extra[:min(len(extra), 1000)], func(a, b string) int { return len(differences(nil, want, a)) - len(differences(nil, want, b)) })
			at := slices.Index(extra, nearest)
			problems, extra = append(append(problems, "  + "+nearest), differences(nil, want, nearest)...), slices.Delete(extra, at, at+1)
		}
	}
	for _, event := range extra[:min(len(extra), maxShown)] {
		problems = append(problems, "  + "+event)
	}
	return problems
}

// differences names each field in which two values differ. An absent one is "".
func differences(path model.Path, want, got string) (lines []string) {
	var wantFields, gotFields map[string]json.RawMessage
	if !strings.HasPrefix(want, "{") || !strings.HasPrefix(got, "{") || json.Unmarshal([]byte(want), &wantFields) != nil || json.Unmarshal([]byte(got), &gotFields) != nil {
		if want != "" && got != "" && new(value.Context).Equal(value.JSON(want), value.JSON(got)) {
			return nil
		}
		return []string{fmt.Sprintf("      %s: want %s, got %s", types.PathText(path), cmp.Or(want, "no such field"), cmp.Or(got, "no such field"))}
	}
	for _, key := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(wantFields)), maps.Keys(gotFields))))) {
		lines = append(lines, differences(append(slices.Clip(path), model.Segment{Key: key}), string(wantFields[key]), string(gotFields[key]))...)
	}
	return lines
}

func compareDeadLetters(want int, letters []string) (problems []string) {
	if len(letters) == want {
		return nil
	}
	problems = append(problems, fmt.Sprintf("want %d dead letters, got %d", want, len(letters)))
	for _, text := range letters[:min(len(letters), maxShown)] {
		var letter struct{ Component, Reason, Raw string }
		_ = json.Unmarshal([]byte(text), &letter) // the program wrote it
		problems = append(problems, fmt.Sprintf("  %s: %s: %.200q", letter.Component, letter.Reason, letter.Raw))
	}
	return problems
}
