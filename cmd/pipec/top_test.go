package main

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/mattn/go-runewidth"

	"github.com/pipec-dev/pipec/runtime/admin"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

func figuresAt(second int64, components ...telemetry.ComponentStatus) topFigures {
	status := telemetry.Status{State: "running", Components: components}
	return topFigures{address: "host:9090", report: admin.Report{Name: "app", Time: time.Unix(second, 0), Status: status}}
}

func expectScreen(t *testing.T, screen, pattern string) {
	t.Helper()
	if !regexp.MustCompile(pattern).MatchString(screen) {
		t.Errorf("no %s in:\n%s", pattern, screen)
	}
}

// fortyTenants has long names, a stalled sink and a pipeline with one dead letter.
func fortyTenants() topFigures {
	topic := telemetry.ComponentStatus{Name: "topics.all"}
	var components []telemetry.ComponentStatus
	for i := 1; i <= 40; i++ {
		sink := telemetry.ComponentStatus{Name: fmt.Sprint("sinks.customer_archive_bucket_", i)}
		pipeline := telemetry.ComponentStatus{Name: fmt.Sprint("pipelines.tenant_production_eu_west_", i), Next: []string{sink.Name}, Received: 9}
		if i == 27 {
			sink.Stalled = true
			sink.Error = "the destination answered 503" + strings.Repeat(", and went on", 8) + " to the end"
		}
		if i == 33 {
			pipeline.DeadLetters = 1
		}
		topic.Next = append(topic.Next, pipeline.Name)
		components = append(components, pipeline, sink)
	}
	figures := figuresAt(0, append(components, topic)...)
	figures.report.DeadLetters = []telemetry.Reason{{Component: "pipelines.tenant_production_eu_west_33", Reason: "not a number", Count: 1}}
	figures.report.DeadLetterTotal = 1
	return figures
}

// frameText gives what a terminal would show, and checks that it fits.
func frameText(t *testing.T, view *viewport, figures topFigures) string {
	t.Helper()
	var lines []string
	for _, line := range view.frame(figures) {
		if runewidth.StringWidth(line.text) > view.width {
			t.Errorf("%q is wider than %d", line.text, view.width)
		}
		lines = append(lines, line.text)
	}
	if len(lines) != view.height {
		t.Errorf("there are %d lines for a height of %d", len(lines), view.height)
	}
	return strings.Join(lines, "\n")
}

func TestTopShowsAllTroubleOnASmallScreenAndScrollsToTheRest(t *testing.T) {
	figures := fortyTenants()
	view := &viewport{width: 80, height: 24}
	first := frameText(t, view, figures)
	expectScreen(t, first, `^1 IN TROUBLE \| dead letters: 1 \| app: running`)
	expectScreen(t, first, `\nSTALLED +sinks.customer_archive_bucket_27 .*\n  the destination answered 503.*\n  .* to the end\n`)
	expectScreen(t, first, `\ndead letters +pipelines.tenant_production_eu_west_33 .*\n  1 × not a number\n`)
	expectScreen(t, first, `\n-- \d\d more lines below, .*q quits --$`)

	view.scroll(keyEnd)
	expectScreen(t, frameText(t, view, figures), `(?s)^1 IN TROUBLE.*REASON\n1 .* not a number\n-- \d\d above`)
	view.scroll(keyHome)
	view.scroll(keyRight)
	view.scroll(keyRight)
	expectScreen(t, frameText(t, view, figures), `SUMMARIZED\n`)

	for size := 1; size < 12; size++ {
		frameText(t, &viewport{width: size + 3, height: size}, figures)
	}
}

func TestTopShowsOnlyRatesThatItKnows(t *testing.T) {
	before := figuresAt(0, telemetry.ComponentStatus{Name: "sinks.out", Received: 10, Sent: 10})
	after := figuresAt(2, telemetry.ComponentStatus{Name: "sinks.out", Received: 50, Sent: 30}).report
	expectScreen(t, before.followedBy(after).text(), `ok +sinks.out +20 +10 +0 +0 +50 +0 +30 `)
	expectScreen(t, before.followedBy(after).silenced().text(), `(?s)^NO ANSWER since .*unknown +sinks.out +\? +\? `)
	expectScreen(t, before.silenced().followedBy(after).text(), `ok +sinks.out +\? +\? `)

	after.Started = time.Unix(1, 0)
	expectScreen(t, before.followedBy(after).text(), `sinks.out +\? +\? `)
}

func TestTopWritesOnlyTheLinesThatChange(t *testing.T) {
	var terminal screen
	terminal.update([]topLine{{text: "same"}, {text: "old"}, {text: "gone"}}, 80)
	next := []topLine{{text: "same"}, {text: "new"}, {}}
	expectScreen(t, terminal.update(next, 80), `^\x1b\[2;1H\x1b\[Knew\x1b\[3;1H\x1b\[K$`)
	expectScreen(t, terminal.update(next, 60), `same.*new`)
}

func TestTopTellsDiscardFromKeep(t *testing.T) {
	figures := figuresAt(0, telemetry.ComponentStatus{Name: "sources.in", Rules: []telemetry.RuleStatus{
		{Rule: "0", Condition: ".a == \"\x1b\"", Discards: true, Matches: 7, Files: 2},
		{Rule: "default", Matches: 1},
	}})
	expectScreen(t, figures.text(), `sources.in +0 +7 +2 +discard +\.a == " "\nsources.in +default +1 +0 +keep as it is +otherwise\n`)
}

func TestTopPrintsEveryCauseAndAddsUpBytes(t *testing.T) {
	figures := figuresAt(0,
		telemetry.ComponentStatus{Name: "sources.a", SourceTypes: []telemetry.SourceTypeStatus{{ReceivedBytes: 5}, {SourceType: "dns", ReceivedBytes: 900}}},
		telemetry.ComponentStatus{Name: "sources.b", SourceTypes: []telemetry.SourceTypeStatus{{SourceType: "dns", ReceivedBytes: 300}}},
		telemetry.ComponentStatus{Name: "sinks.out", SourceTypes: []telemetry.SourceTypeStatus{{SourceType: "dns", SentBytes: 70}}},
	)
	for range 7 {
		figures.report.DeadLetters = append(figures.report.DeadLetters, telemetry.Reason{Component: "sources.a", Reason: "bad", Count: 3})
	}
	figures.report.DeadLetterTotal = 21
	figures.report.DeadLetterPlaces = []string{"sinks.letters"}
	text := figures.text()
	expectScreen(t, text, `21 since the start.* sinks.letters\n.*pipec tap dead_letters --admin host:9090\n`)
	expectScreen(t, text, `REASON\n(3 +sources.a +bad\n){7}`)
	expectScreen(t, text, `dns +1,200 +70\n\(untagged\) +5 +0\n`)
}

func TestKeysAreReadFromOneBurstOfInput(t *testing.T) {
	in := bufio.NewReader(strings.NewReader("\x1b[B\x1b[6~\rq"))
	for _, want := range []key{keyDown, keyPageDown, keyOther, keyQuit} {
		got, err := readKey(in)
		if got != want || err != nil {
			t.Errorf("read %v and %v, want %v", got, err, want)
		}
	}
}

func TestAHungProgramIsNotTakenForOneWithoutAdmin(t *testing.T) {
	hung := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer hung.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	client := adminClient{address: hung.URL}
	_, err := client.report(ctx)
	expectScreen(t, fmt.Sprint(err), `^\S+ gives no answer in time: the program hangs`)
}
