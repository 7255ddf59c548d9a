package e2e_test

import (
	"bufio"
	"io"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

const threeHops = `
sources: in: driver: "stdin"
topics: {all: {}, "kind.a": {}, "kind.b": {}, rest: {}, merged: {}}
pipelines: {
	ingest: [{from: "in"}, {publish: "all"}]
	split: [{subscribe: "all"}, {fork: [{to: "copy"}]}, {publish: "kind.{kind}", otherwise: "rest"}]
	a: [{subscribe: "kind.a"}, {parallel: [{where: "n >= 0"}], jobs: 3}, {publish: "merged"}]
	b: [{subscribe: ["kind.b", "rest"]}, {parallel: [{deduplicate: ["n"]}], jobs: 3, route_by: "n"}, {publish: "merged"}]
	last: [{subscribe: "merged"}, {to: "out"}]
}
sinks: {for name in ["copy", "out"] {(name): {driver: "file", path: name}}}`

func TestSIGTERMAtAnyMomentDeliversAllThatWasRead(t *testing.T) {
	t.Parallel()
	built, random := Build(t, threeHops), rand.New(rand.NewPCG(1, 1))
	for range 100 {
		p := built.Fresh(t)
		stdin, feed, err := os.Pipe()
		Must(t, err)
		var written []string
		stop, fed := make(chan struct{}), make(chan struct{})
		go func() {
			defer close(fed)
			defer feed.Close()
			for {
				select {
				case <-stop:
					return
				default:
					more := Events(len(written), len(written)+200)
					written = append(written, more...)
					_, _ = feed.WriteString(Text(more))
				}
			}
		}()
		run := p.Command()
		run.Stdin = stdin
		run.Go()
		p.AwaitLines("copy", 1)
		time.Sleep(time.Duration(random.IntN(10_000)) * time.Microsecond)
		run.Stop()

		close(stop)
		unread, err := io.ReadAll(stdin)
		Must(t, err)
		<-fed
		accepted := Lines(strings.TrimSuffix(Text(written), string(unread)))
		Equal(t, p.Lines("copy"), accepted)
		EqualUnordered(t, p.Lines("out"), accepted)
		Must(t, stdin.Close())
		Must(t, os.RemoveAll(p.Dir))
	}
}

// stalledPipe makes a FIFO that takes nothing until the test reads it.
func stalledPipe(t *testing.T, p *Program, name string) *os.File {
	t.Helper()
	Must(t, syscall.Mkfifo(p.Path(name), 0o600))
	pipe, err := os.OpenFile(p.Path(name), os.O_RDWR, 0)
	Must(t, err)
	t.Cleanup(func() { _ = pipe.Close() })
	return pipe
}

// readLines stops early at an empty line.
func readLines(pipe *os.File, count int) (lines []string) {
	for scanner := bufio.NewScanner(pipe); len(lines) < count && scanner.Scan() && scanner.Text() != ""; {
		lines = append(lines, scanner.Text())
	}
	return lines
}

func twoSubscribers(source, buffer string) string {
	return `sources: in: ` + source + `
topics: all: {}
pipelines: {
	ingest: [{from: "in"}, {publish: "all"}]
	fast: [{subscribe: "all"}, {to: "archive"}]
	slow: [{subscribe: "all", buffer: "` + buffer + `"}, {to: "siem"}]
}
sinks: {for name in ["archive", "siem"] {(name): {driver: "file", path: name}}}`
}

func TestAStuckSinkIsNamedAndItsEventsStayUnacknowledged(t *testing.T) {
	t.Parallel()
	p, events := Build(t, twoSubscribers(`{driver: "file", path: "in", watch: "1s"}`, "block")), Events(0, 200_000)
	p.Append("in", Text(events))
	stalledPipe(t, p, "siem")
	run := p.Start("--drain-timeout", "300ms")
	run.AwaitLog(`holds up what feeds it" component=sinks.siem`)
	if read := len(p.Lines("archive")); read > len(events)/2 {
		t.Fatalf("%d events were read behind a blocked subscriber", read)
	}
	run.Signal(syscall.SIGTERM).Expect(1, "sinks.siem is stuck with")

	Must(t, os.Remove(p.Path("siem")))
	run = p.Start()
	p.AwaitLines("siem", len(events))
	run.Stop()
	Equal(t, p.Lines("siem"), events)
}

func TestABlockingSubscriberLosesNothing(t *testing.T) {
	t.Parallel()
	p, events := Build(t, twoSubscribers(`{driver: "file", path: "in"}`, "block")), Events(0, 100_000)
	p.Append("in", Text(events))
	pipe := stalledPipe(t, p, "siem")
	run := p.Start()
	Equal(t, readLines(pipe, len(events)), events)
	run.Expect(0)
	Equal(t, p.Lines("archive"), events)
}

func TestADroppingSubscriberHoldsNothingUpAndCountsItsLosses(t *testing.T) {
	t.Parallel()
	p, events := Build(t, twoSubscribers(`{driver: "file", path: "in"}`, "drop")), Events(0, 200_000)
	p.Append("in", Text(events))
	pipe := stalledPipe(t, p, "siem")
	run := p.Start()
	p.AwaitLines("archive", len(events))
	kept := make(chan []string)
	go func() { kept <- readLines(pipe, len(events)) }()
	run.Expect(0, "dropping events")
	_, err := pipe.WriteString("\n")
	Must(t, err)
	got := <-kept
	dropped, _ := strconv.Atoi(regexp.MustCompile(`dropped=(\d+)`).FindStringSubmatch(run.Log())[1])
	if len(got)+dropped != len(events) {
		t.Fatalf("%d arrived and %d were counted, of %d", len(got), dropped, len(events))
	}
}

func TestALostDestinationIsAnErrorThatSaysWhy(t *testing.T) {
	t.Parallel()
	p := Build(t, `sources: in: {driver: "file", path: {env: "IN"}}
pipelines: a: [{from: "in"}, {fork: [{to: "file"}]}, {to: "out"}]
sinks: {out: driver: "stdout", file: {driver: "file", path: {env: "OUT"}}}`)
	p.Append("in", Text(Events(0, 10)))
	p.Start().Expect(1, "IN is not set", "OUT is not set")

	p.Env = []string{"IN=missing.json", "OUT=out"}
	p.Start().Expect(1, "no file matches", "missing.json")

	p.Env = []string{"IN=in", "OUT=out"}
	closed, stdout, err := os.Pipe()
	Must(t, err)
	Must(t, closed.Close())
	run := p.Command()
	run.Stdout = stdout
	run.Go().Expect(1, "sinks.out", "broken pipe")

	_, err = os.Stat("/dev/full")
	if err == nil {
		p.Env = []string{"IN=in", "OUT=/dev/full"}
		p.Start().Expect(1, "sinks.file", "no space left")
	}
}

func TestLoadBalanceSkipsASinkThatIsDown(t *testing.T) {
	t.Parallel()
	_, err := os.Stat("/dev/full")
	if err != nil {
		t.Skip("needs /dev/full")
	}
	p, events := Build(t, `sources: in: driver: "stdin"
pipelines: a: [{from: "in"}, {load_balance: ["down", "one", "two"]}]
sinks: {down: {driver: "file", path: "/dev/full"}, for name in ["one", "two"] {(name): {driver: "file", path: name}}}`), Events(0, 100_000)
	p.Run(strings.NewReader(Text(events))).Expect(0, "the other sinks take its share")
	EqualUnordered(t, append(p.Lines("one"), p.Lines("two")...), events)
}
