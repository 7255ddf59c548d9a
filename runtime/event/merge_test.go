package event_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

// randomRecord draws its keys from so many names. Some are too long for a Draft to learn.
func randomRecord(random *rand.Rand, names int) string {
	var members []string
	for _, n := range random.Perm(names)[:random.IntN(6)] {
		key := fmt.Sprint("k", n)
		if n%11 == 10 {
			key += strings.Repeat("é", 40)
		}
		members = append(members, fmt.Sprintf(`%q:{"a":%d}`, key, random.IntN(100)))
	}
	return "{" + strings.Join(members, ",") + "}"
}

func TestADraftMergesAsAWorkspaceDoes(t *testing.T) {
	for _, names := range []int{12, 60, 3000} {
		random := rand.New(rand.NewPCG(1, uint64(names)))
		w := &event.Workspace{Table: scan.NewTable([]scan.Path{{"k1"}, {"k2", "a"}, {"k5"}})}
		w.Limits.EventSize = 1 << 20
		d, mark := w.NewDraft([]scan.Path{{"k1"}, {"k2", "a"}, {"k3"}}), w.Mark()
		for range 1500 {
			w.Release(mark)
			var got, want event.Event
			w.Adopt(&got, randomRecord(random, names))
			w.Adopt(&want, got.JSON)
			d.Begin(&got)
			if random.IntN(2) == 0 {
				d.Clear()
				w.Adopt(&want, "{}")
			}
			for range 3 {
				record := value.JSON(randomRecord(random, names))
				d.Merge(record)
				w.Merge(&want, record)
				if random.IntN(2) == 0 && d.Get(2) != want.This().Field("k3") {
					t.Fatalf("the draft's k3 is not that of %s", want.JSON)
				}
			}
			d.Write()
			if got.JSON != want.JSON || !slices.Equal(got.Spans, want.Spans) {
				t.Fatalf("got %s %v, want %s %v", got.JSON, got.Spans, want.JSON, want.Spans)
			}
		}
	}
}
