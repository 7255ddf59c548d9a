package main

import (
	"regexp"
	"testing"
	"time"

	"github.com/pipec-dev/pipec/runtime/admin"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

func reportAt(second int64, components ...telemetry.ComponentStatus) admin.Report {
	return admin.Report{Name: "app", Time: time.Unix(second, 0), Status: telemetry.Status{State: "running", Components: components}}
}

func expectScreen(t *testing.T, screen, pattern string) {
	t.Helper()
	if !regexp.MustCompile(pattern).MatchString(screen) {
		t.Errorf("no %s in:\n%s", pattern, screen)
	}
}

func TestTopShowsOnlyRatesThatItKnows(t *testing.T) {
	before := reportAt(0, telemetry.ComponentStatus{Name: "sinks.out", Received: 10, Sent: 10})
	after := reportAt(2, telemetry.ComponentStatus{Name: "sinks.out", Received: 50, Sent: 30})
	expectScreen(t, topTable(before, after), `sinks.out +20 +10 +30 `)
	expectScreen(t, silentTable(after), `(?s)^app: NO ANSWER since .*sinks.out +\? +\? +30 .* unknown\n`)

	after.Started = time.Unix(1, 0)
	expectScreen(t, topTable(before, after), `sinks.out +\? +\? +30 `)
}

func TestTopWritesOnlyTheLinesThatChange(t *testing.T) {
	var terminal screen
	terminal.update("same\nold\ngone", 80, 24)
	expectScreen(t, terminal.update("same\nnew", 80, 24), `^\x1b\[2;1H\x1b\[Knew\x1b\[3;1H\x1b\[K$`)
	expectScreen(t, terminal.update("same\nnew", 60, 24), `same.*new`)
}

func TestTopTellsDiscardFromKeep(t *testing.T) {
	report := reportAt(0, telemetry.ComponentStatus{Name: "sources.in", Rules: []telemetry.RuleStatus{
		{Rule: "0", Condition: ".a == \"\x1b\"", Discards: true, Matches: 7, Files: 2},
		{Rule: "default", Matches: 1},
	}})
	expectScreen(t, topTable(report, report), `sources.in +0 +7 +2 +discard +\.a == " "\nsources.in +default +1 +0 +keep as it is +otherwise\n`)
}

func TestTopPutsTroubleFirstAndThenFollowsTheFlow(t *testing.T) {
	report := reportAt(0,
		telemetry.ComponentStatus{Name: "tables.hosts"},
		telemetry.ComponentStatus{Name: "sinks.both"},
		telemetry.ComponentStatus{Name: "sinks.full", Warnings: []string{"it drops events"}},
		telemetry.ComponentStatus{Name: "sinks.down", Stalled: true},
		telemetry.ComponentStatus{Name: "pipelines.a", Next: []string{"sinks.both", "sinks.down"}},
		telemetry.ComponentStatus{Name: "pipelines.z", Next: []string{"sinks.both", "sinks.full"}},
		telemetry.ComponentStatus{Name: "sources.y", Next: []string{"pipelines.a"}},
		telemetry.ComponentStatus{Name: "sources.x", Next: []string{"pipelines.z"}},
	)
	expectScreen(t, topTable(report, report),
		`STATE\nsinks.down.*\nsinks.full.*WARNING it drops events\nsources.x.*\npipelines.z.*\nsources.y.*\npipelines.a.*\nsinks.both.*\ntables.hosts`)
}

func TestTopAddsUpDeadLettersAndBytes(t *testing.T) {
	report := reportAt(0,
		telemetry.ComponentStatus{Name: "sources.a", SourceTypes: []telemetry.SourceTypeStatus{{ReceivedBytes: 5}, {SourceType: "dns", ReceivedBytes: 900}}},
		telemetry.ComponentStatus{Name: "sources.b", SourceTypes: []telemetry.SourceTypeStatus{{SourceType: "dns", ReceivedBytes: 300}}},
		telemetry.ComponentStatus{Name: "sinks.out", SourceTypes: []telemetry.SourceTypeStatus{{SourceType: "dns", SentBytes: 70}}},
	)
	for range 7 {
		report.DeadLetters = append(report.DeadLetters, telemetry.Reason{Component: "sources.a", Reason: "bad", Count: 3})
	}
	report.DeadLetterTotal, report.DeadLetterPlaces = 21, []string{"sinks.letters"}
	table := topTable(report, report)
	expectScreen(t, table, `Dead letters: 21 since the start, in sinks.letters\n.*pipec tap dead_letters.*\n.*pipec replay`)
	expectScreen(t, table, `REASON\n(3 +sources.a +bad\n){5}6 +further reasons`)
	expectScreen(t, table, `dns +1,200 +70\n\(none\) +5 +0\n`)
}
