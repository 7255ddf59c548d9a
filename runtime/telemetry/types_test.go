package telemetry_test

import (
	"fmt"
	"log/slog"
	"sync"
	"testing"
	"unsafe"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

func TestBytesStayExactPastTheLimitOfSourceTypes(t *testing.T) {
	c := telemetry.NewComponent("sinks.out", slog.New(slog.DiscardHandler))
	types := telemetry.NewSourceTypes()
	total := types.SentBy(c)
	var workers sync.WaitGroup
	for range 2 {
		workers.Go(func() {
			var tally telemetry.TypeTally
			tally[event.DeadLetterType] += 100
			tally[types.Number("(summaries)")] += 3
			for i := range 1000 {
				tally[types.Number(fmt.Sprint("type", i))] += 3
				tally.MoveTo(total)
			}
		})
	}
	workers.Wait()
	got := map[string]int64{}
	for _, each := range c.Status().SourceTypes {
		got[each.SourceType] = each.SentBytes
	}
	const named = 249
	if len(got) != named+1 || got["type0"] != 6 || got["(other types)"] != 6*(1001-named) {
		t.Errorf("of %d source types, the first has %d bytes and the rest %d", len(got), got["type0"], got["(other types)"])
	}
}

func TestTheTypeNumberFitsInAnEventsPadding(t *testing.T) {
	if size := unsafe.Sizeof(event.Event{}); size > 80 {
		t.Errorf("an event has grown to %d bytes", size)
	}
}
