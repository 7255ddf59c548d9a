package e2e_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

// requirePeak requires a running program's most resident memory to be within twice a limit.
func requirePeak(t *testing.T, run *Process, limitMiB int) {
	t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", run.Process.Pid))
	Must(t, err)
	peak, err := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
	Must(t, err)
	if peak>>10 > 2*limitMiB && !Race() {
		t.Errorf("the peak was %d MiB", peak>>10)
	}
}

// underUlimit prepares a run with a shell's limit, such as "-n 256".
func underUlimit(p *Program, limit string) *Process {
	run := p.Command()
	run.Path = "/bin/sh"
	run.Args = append([]string{"sh", "-c", "ulimit " + limit + ` && exec "$@"`, "sh"}, run.Args...)
	return run
}

func dial(t *testing.T, address string) net.Conn {
	conn, err := net.Dial("tcp", address)
	Must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func postUntilTaken(t *testing.T, url, body string) {
	for status := 0; status != http.StatusOK && t.Context().Err() == nil; time.Sleep(10 * time.Millisecond) {
		status, _ = request(url, body)
	}
}

func TestLargeEventsFromManySendersStayWithinTwiceTheMemoryLimit(t *testing.T) {
	t.Parallel()
	large := `{"pad":"` + strings.Repeat("x", 4<<20-100) + `"}`
	const listener = `listen: "127.0.0.1:0", anonymous: true`
	for name, c := range map[string]struct {
		source string
		events int
		send   func(t *testing.T, p *Program, run *Process, sender int)
	}{
		"file": {`driver: "file", path: "in/*", watch: "20ms"`, 1, func(_ *testing.T, p *Program, _ *Process, sender int) {
			p.Append(fmt.Sprint("in/", sender), large+"\n")
		}},
		"http": {`driver: "http", ` + listener, 1, func(t *testing.T, _ *Program, run *Process, _ int) {
			postUntilTaken(t, "http://"+run.Address(), large)
		}},
		"syslog": {`driver: "syslog", ` + listener, 1, func(t *testing.T, _ *Program, run *Process, _ int) {
			fmt.Fprintln(dial(t, run.Address()), "<13>Jan  1 00:00:00 h a:", large[:len(large)-200])
		}},
		"socket": {`driver: "socket", ` + listener, 1, func(t *testing.T, _ *Program, run *Process, _ int) {
			fmt.Fprintln(dial(t, run.Address()), large)
		}},
		"tiny events over HEC": {`driver: "splunk_hec", ` + listener, scaled(40_000), func(t *testing.T, _ *Program, run *Process, _ int) {
			postUntilTaken(t, "http://"+run.Address()+"/services/collector", strings.Repeat(`{"event":{}}`, scaled(40_000)))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p, sink := Build(t, `sources: in: {`+c.source+`}
pipelines: a: [{from: "in"}, {set: seen: true}, {fork: [{to: "count"}]}, {to: "out"}]
sinks: {out: {driver: "http", url: {env: "SINK"}}, count: {driver: "file", path: "count", body: "1"}}
limits: {memory: 64Mi, event_size: 4Mi, request_size: 32Mi}`), listen(t)
			stalled := make(chan struct{})
			go func() {
				_ = http.Serve(sink, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
					<-stalled
					_, _ = io.Copy(io.Discard, r.Body)
				}))
			}()
			p.Env = []string{"SINK=http://" + sink.Address()}
			run, count := p.Start(), max(scaled(40), 5)
			var senders sync.WaitGroup
			for sender := range count {
				senders.Go(func() { c.send(t, p, run, sender) })
			}
			run.AwaitLog("holds up what feeds it")
			close(stalled)
			p.AwaitLines("count", count*c.events)
			senders.Wait()
			requirePeak(t, run, 64)
			run.Stop()
		})
	}
}

func TestPackedKafkaRecordsCountAsWhatTheyUnpackTo(t *testing.T) {
	t.Parallel()
	peer, sink := upstreams["kafka"](t), startReceiver(t)
	count := scaled(30_000)
	for range 10 {
		peer.send(slices.Repeat([]string{`{"pad":"` + strings.Repeat("x", 10_000) + `"}`}, count/10))
	}
	p := Build(t, `sources: in: `+peer.source+`
pipelines: a: [{from: "in"}, {to: "out"}]
sinks: out: {driver: "http", url: {env: "SINK"}, body: "1"}
limits: {memory: 48Mi, event_size: 1Mi}`)
	p.Env = append(peer.env, "SINK="+sink.url())
	sink.stall.Lock()
	run := p.Start()
	run.AwaitLog("holds up what feeds it")
	sink.stall.Unlock()
	Await(t, "every record", func() bool { return peer.acknowledged() == count })
	requirePeak(t, run, 48)
	if got := len(sink.received()); got != count {
		t.Errorf("%d records became %d", count, got)
	}
}

func TestIdleAndSlowSendersShutNobodyOut(t *testing.T) {
	t.Parallel()
	web, logs := FreeAddress(t), FreeAddress(t)
	p := Build(t, `sources: web: {driver: "http", listen: {env: "WEB"}, anonymous: true}
sources: logs: {driver: "syslog", listen: {env: "LOGS"}, anonymous: true}
pipelines: {a: [{from: "web"}, {to: "out"}], b: [{from: "logs"}, {to: "out"}]}
sinks: out: {driver: "file", path: "out/{n ?? 'logs'}"}
limits: memory: 16Mi`)
	p.Env = []string{"WEB=" + web, "LOGS=" + logs}
	run := underUlimit(p, "-n 256").Go()
	run.AwaitLog("address=" + web)
	run.AwaitLog("address=" + logs)
	for range 150 {
		dial(t, web)
		dial(t, logs)
	}
	for range 30 {
		go fmt.Fprintf(dial(t, web), "POST / HTTP/1.1\r\nHost: x\r\nContent-Length: 3000000\r\n\r\n%400000s", "")
	}
	fmt.Fprintln(dial(t, logs), "<13>Jan  1 00:00:00 h a: hello")
	converse(t, "http://"+web, []exchange{{"/", Text(Events(0, 3000)), nil, 200, `"accepted":3000`}})
	p.AwaitLines("out/logs", 1)
	run.Stop()
}

func TestAFullDiskIsWaitedOutWithoutLossOrRepeats(t *testing.T) {
	t.Parallel()
	p, sink := Build(t, buffered), startReceiver(t)
	p.Env = []string{"SINK=" + sink.url()}
	events := Events(0, 5000)
	run := p.Start()
	// A new file is not read until it is on record, which takes disk too.
	p.Append("in", Text(events[:1]))
	p.AwaitLines("archive", 1)
	Must(t, unix.Prlimit(run.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 20, Max: unix.RLIM_INFINITY}, nil))
	p.Append("in", Text(events[1:]))
	run.AwaitLog("component=buffers.siem")
	run.AwaitLog("component=sinks.archive")
	Must(t, unix.Prlimit(run.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: unix.RLIM_INFINITY, Max: unix.RLIM_INFINITY}, nil))
	Await(t, "every event", func() bool { return len(sink.received()) >= len(events) })
	run.Stop()
	Equal(t, sink.received(), events)
	Equal(t, p.Lines("archive"), events)
}

func TestAStopReadsAllThatASyslogSenderHasWritten(t *testing.T) {
	t.Parallel()
	p, sink := Build(t, `sources: in: {driver: "syslog", listen: "127.0.0.1:0", anonymous: true}
pipelines: a: [{from: "in"}, {to: "out"}]
sinks: out: {driver: "http", url: {env: "SINK"}, body: "1"}
limits: memory: 4Mi`), startReceiver(t)
	p.Env = []string{"SINK=" + sink.url()}
	sink.stall.Lock()
	run := p.Start("--drain-timeout=80s")
	conn, line := dial(t, run.Address()), "<13>Jan  1 00:00:00 h a: "+strings.Repeat("x", 974)+"\n"
	Must(t, conn.SetWriteDeadline(time.Now().Add(time.Second)))
	written, _ := io.Copy(conn, repeating(line, 100_000))
	Must(t, conn.Close())
	run.Signal(syscall.SIGTERM)
	time.Sleep(6 * time.Second) // longer than the program waits for a sender
	sink.stall.Unlock()
	run.Expect(0)
	if got, want := len(sink.received()), int(written)/len(line); got < want {
		t.Errorf("%d messages of %d have arrived", got, want)
	}
}

func TestDroppedDatagramsAreCountedAsLost(t *testing.T) {
	t.Parallel()
	p := Build(t, `sources: in: {driver: "syslog", listen: "127.0.0.1:0", anonymous: true, protocol: "udp"}
pipelines: a: [{from: "in"}, {to: "out"}]
sinks: out: {driver: "file", path: "out", body: "1"}`)
	run := p.Start()
	conn, err := net.Dial("udp", run.Address())
	Must(t, err)
	defer conn.Close()
	const count = 2000
	run.Signal(syscall.SIGSTOP)
	for range count {
		fmt.Fprintf(conn, "<13>Jan  1 00:00:00 h a: %30000s", "x")
	}
	run.Signal(syscall.SIGCONT).Stop()
	totals := regexp.MustCompile(`msg=totals.* lost_datagrams=(\d+)`).FindStringSubmatch(run.Log())
	if totals == nil || totals[1] != strconv.Itoa(count-len(p.Lines("out"))) {
		t.Errorf("%d of %d have arrived, and the totals are %q", len(p.Lines("out")), count, totals)
	}
}

func TestAFullDeadLetterFileHoldsUpOnlyInputWithDeadLetters(t *testing.T) {
	t.Parallel()
	p := Build(t, `sources: in: {driver: "http", listen: "127.0.0.1:0", anonymous: true}
pipelines: a: [{from: "in"}, {to: "out"}]
sinks: out: driver: "discard"
limits: memory: 16Mi`)
	p.Append(DeadLetters, "")
	Must(t, os.Truncate(p.Path(DeadLetters), 1<<30))
	run, admin := p.StartWithAdmin()
	url := "http://" + run.Address()
	answered := make(chan int)
	go func() {
		status, _ := request(url, "oops")
		answered <- status
	}()
	run.AwaitLog("has reached 1 GiB")
	converse(t, url, []exchange{
		{"/", "{}", nil, 200, `"accepted":1`},
		{"/", strings.Repeat(strings.Repeat("x", 999)+"\n", 12_000), nil, 503, "no dead letter can be stored"},
		{"/", "{}", nil, 200, `"accepted":1`},
	})
	converse(t, admin, []exchange{{"/readyz", "", nil, 200, "1 GiB"}})
	Must(t, os.Truncate(p.Path(DeadLetters), 0))
	status := <-answered
	if status != http.StatusBadRequest {
		t.Errorf("the request that waited got %d", status)
	}
	run.Stop()
}

func TestReadinessEndsWhileNothingCanBeTaken(t *testing.T) {
	t.Parallel()
	p, sink := Build(t, `sources: in: {driver: "http", listen: "127.0.0.1:0", anonymous: true}
pipelines: a: [{from: "in"}, {to: "out"}]
sinks: out: {driver: "http", url: {env: "SINK"}}`), startReceiver(t)
	p.Env = []string{"SINK=" + sink.url()}
	run, admin := p.StartWithAdmin()
	sink.stall.Lock()
	go request("http://"+run.Address(), "{}")
	awaitReadiness := func(want int, text string) {
		Await(t, "/readyz to say "+text, func() bool {
			status, reply := request(admin+"/readyz", "")
			return status == want && strings.Contains(reply, text)
		})
	}
	awaitReadiness(http.StatusServiceUnavailable, "sources.in: takes no input")
	sink.stall.Unlock()
	awaitReadiness(http.StatusOK, "running")
}

func TestEachS3PrefixGivesOneObjectWhateverTheDescriptors(t *testing.T) {
	t.Parallel()
	aws, env := startAWS(t)
	p := Build(t, `sources: in: {driver: "http", listen: "127.0.0.1:0", anonymous: true}
pipelines: a: [{from: "in"}, {to: "out"}]
sinks: out: {driver: "aws_s3", bucket: "logs", prefix: "{n}/", endpoint: {env: "PEER"}, compression: "none"}`)
	p.Env = env
	const prefixes, rounds = 300, 3
	run := underUlimit(p, "-n 128").Go()
	for range rounds {
		converse(t, "http://"+run.Address(), []exchange{{"/", Text(Events(0, prefixes)), nil, 200, ""}})
	}
	run.Stop()
	contents, err := aws.Contents()
	Must(t, err)
	if len(contents) != prefixes {
		t.Errorf("there are %d objects", len(contents))
	}
	for key, content := range contents {
		if len(Lines(content)) != rounds {
			t.Fatalf("%s has %d lines", key, len(Lines(content)))
		}
	}
}

func TestAStopReadsSyslogSendersThatWaitForAConnection(t *testing.T) {
	t.Parallel()
	p := Build(t, `sources: in: {driver: "syslog", listen: "127.0.0.1:0", anonymous: true}
pipelines: a: [{from: "in"}, {to: "out"}]
sinks: out: {driver: "file", path: "out"}`)
	run := underUlimit(p, "-n 128").Go()
	const senders = 200
	for range senders {
		fmt.Fprintln(dial(t, run.Address()), "<13>Jan  1 00:00:00 h a: hello")
	}
	run.Stop()
	if got := len(p.Lines("out")); got != senders {
		t.Errorf("%d messages of %d have arrived", got, senders)
	}
}

func TestInputThatCannotComeAgainBecomesDeadLettersWhenTheDrainTimeIsUp(t *testing.T) {
	t.Parallel()
	p, sink := Build(t, `sources: in: driver: "stdin"
pipelines: a: [{from: "in"}, {to: "out"}]
sinks: out: {driver: "http", url: {env: "SINK"}}`), startReceiver(t)
	p.Env = []string{"SINK=" + sink.url()}
	sink.refuseWith(http.StatusServiceUnavailable)
	run := p.Command("--drain-timeout=15s")
	run.Stdin = strings.NewReader(Text(Events(0, 100)))
	run.Go().AwaitLog("will keep trying")
	run.Signal(syscall.SIGTERM).Expect(1, "sinks.out is stuck")
	Equal(t, reasons(p.Lines(DeadLetters)), slices.Repeat([]string{"the program had to end before the destination took it"}, 100))
}
