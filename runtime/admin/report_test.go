package admin

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/runtime/telemetry"
)

func TestFortyPipelinesFollowTheFlowInNaturalOrderAfterThoseInTrouble(t *testing.T) {
	topic := telemetry.ComponentStatus{Name: "topics.all"}
	components := []telemetry.ComponentStatus{{Name: "tables.hosts"}, {Name: "sources.in", Next: []string{topic.Name}}}
	want := []string{"sinks.s27", "sinks.s9", "pipelines.p4", "pipelines.p33", "sources.in", "topics.all"}
	for i := 1; i <= 40; i++ {
		sink := telemetry.ComponentStatus{Name: fmt.Sprint("sinks.s", i), Stalled: i == 27}
		pipeline := telemetry.ComponentStatus{Name: fmt.Sprint("pipelines.p", i), Next: []string{sink.Name}, Received: 10}
		switch i {
		case 9:
			sink.Warnings = []string{"it drops events"}
		case 4, 33:
			pipeline.DeadLetters = 1
		}
		topic.Next = slices.Insert(topic.Next, 0, pipeline.Name)
		components = slices.Insert(components, 0, sink, pipeline)
		for _, name := range []string{pipeline.Name, sink.Name} {
			if !slices.Contains(want, name) {
				want = append(want, name)
			}
		}
	}
	want = append(want, "tables.hosts")
	var got []string
	for _, health := range HealthOf(append(components, topic)) {
		got = append(got, health.Name)
	}
	if !slices.Equal(got, want) {
		t.Errorf("the order is %q, want %q", got, want)
	}
}

func TestEachStateHasItsReason(t *testing.T) {
	for want, c := range map[string]telemetry.ComponentStatus{
		"stalled: it takes no events, and its destination has reported no error": {Stalled: true},
		"failing: down; full":                                                {Error: "down", Warnings: []string{"full"}},
		"warning: it has lost datagrams: 1,200":                              {Lost: map[string]int64{"datagrams": 1200}},
		"blocked: it can take no input, since what it feeds takes none; 503": {Reading: true, Blocked: true, Warnings: []string{"503"}},
		"blocked: it can take no input, since what it feeds takes none":      {Reading: true, Blocked: true},
		"dead letters: ": {Received: 875, DeadLetters: 1},
		"held up: ":      {Blocking: true},
		"ok: ":           {},
	} {
		health := HealthOf([]telemetry.ComponentStatus{c})[0]
		if got := string(health.State) + ": " + strings.Join(health.Problems, "; "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAFixedSourceTypeIsNoRuleAndTheLetterFileSaysWhatItIs(t *testing.T) {
	var report Report
	report.Components = []telemetry.ComponentStatus{
		{Name: "sources.in", Rules: []telemetry.RuleStatus{{Rule: "default", SourceType: "app"}}},
		{Name: "dead_letters"},
	}
	view := report.View("")
	if view.Rules != nil || view.Health[1].Label != "dead-letter file" {
		t.Errorf("the view is %+v", view)
	}
}

func TestLettersOfAnEarlierRunShowAsWaiting(t *testing.T) {
	path := filepath.Join(t.TempDir(), "letters")
	expect := func(want ...string) {
		t.Helper()
		report := Report{LetterFile: measureLetterFile(path)}
		if got := report.View("host:1").Letters; !slices.Equal(got, want) {
			t.Errorf("the view says %q, want %q", got, want)
		}
	}
	const hint = "To send them again: pipec replay --admin host:1"
	expect()
	err := os.WriteFile(path, []byte("{}\n{}\n{}\n"), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	expect("Waiting in "+path+": 3 (9 B)", hint)
	err = os.Truncate(path, 2*largestCountedFile)
	if err != nil {
		t.Fatal(err)
	}
	expect("Waiting in "+path+": 8.0 MiB", hint)
}
