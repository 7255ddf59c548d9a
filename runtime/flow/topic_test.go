package flow_test

import (
	"log/slog"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/internal/batch"
	"github.com/pipec-dev/pipec/runtime/scan"
)

// Package internal/simulation tests whole graphs, with sources, sinks and outages.

func TestEachSubscriberGetsEveryEventInOrder(t *testing.T) {
	g := flow.NewGraph(flow.Options{
		Fields: scan.NewTable(nil), Limits: driver.Limits{EventSize: 1 << 10, Depth: 8, Memory: 1 << 20},
		DrainTimeout: time.Minute, Log: slog.New(slog.DiscardHandler),
	})
	var got [2][]string
	var subscribers []flow.Target
	for i := range got {
		name := "pipelines.p" + strconv.Itoa(i)
		collect := g.Serial(name, func(*flow.Worker) flow.Step {
			return func(e *event.Event) { got[i] = append(got[i], e.JSON) }
		})
		subscribers = append(subscribers, g.Subscriber(name, g.Stage(name, flow.Forward(collect))))
	}
	topic := g.Topic("topics.all", subscribers...)
	var want []string
	for n := range 200 {
		want = append(want, `{"n":`+strconv.Itoa(n)+`}`)
	}
	topic.Attach()
	g.Go(func() {
		defer topic.Detach()
		for _, json := range want {
			b := batch.New(batch.Lineage{Account: g.Memory.Aside()}, nil)
			b.Add(&event.Event{JSON: json, Origin: &event.Origin{}})
			b.Seal()
			topic.Push(b)
			b.Finish()
		}
	})
	err := g.Run(t.Context())
	if err != nil || g.Memory.Used() != 0 {
		t.Errorf("got %v, with %d bytes still in use", err, g.Memory.Used())
	}
	for _, events := range got {
		if !slices.Equal(events, want) {
			t.Errorf("a subscriber got %q", events)
		}
	}
}
