package multiline_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/format/container"
	"github.com/pipec-dev/pipec/runtime/format/internal/formattest"
	"github.com/pipec-dev/pipec/runtime/value"
)

func TestNoRecordSpansTheEndOfAContinuation(t *testing.T) {
	joined := joining(container.Format{}, dated)
	w := &event.Workspace{Context: value.Context{Limits: value.Limits{EventSize: 1 << 20}}}
	eventsOf := func(text string) (events []string) {
		for _, record := range formattest.ReadAtOnce(t, joined, text) {
			_, json, _ := strings.Cut(record, " ")
			events = append(events, json)
		}
		return events
	}
	random := rand.New(rand.NewPCG(5, 5))
	for range 30 {
		file, _ := interleaved(random)
		want := eventsOf(file)
		rotation := 0
		for line := range strings.Lines(file) {
			rotation += len(line)
			end := rotation + joined.NewFramer(w).(format.Spanning).Continuation(file[:rotation], file[rotation:])
			got := append(eventsOf(file[:end]), eventsOf(file[end:])...)
			if !slices.Equal(got, want) {
				t.Fatalf("%q, rotated at %d and continued to %d\n got %q\nwant %q", file, rotation, end, got, want)
			}
		}
	}
}
