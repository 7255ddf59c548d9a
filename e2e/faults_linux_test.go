package e2e_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

var faultRuns = flag.Int("fault-runs", 0, "how many seeded runs of TestFaultsLoseNothing, at 25 for each topology (default: 2 each of 4)")

// topology is a random spec around one source and one sink. It also copies its input to a file.
type topology struct{ source, sink, middle, buffer string }

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func newTopology(seed int) topology {
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	sources := append([]string{"file"}, slices.Sorted(maps.Keys(upstreams))...)
	source, sinks := sources[seed%len(sources)], slices.Sorted(maps.Keys(downstreams))
	// One variable names the Pub/Sub stand-in, so there cannot be two.
	sinks = slices.DeleteFunc(sinks, func(sink string) bool { return source == "gcp_pubsub" && sink == "gcp_pubsub" })
	return topology{
		source: source, sink: pick(random, sinks...), buffer: pick(random, "block", "disk"),
		middle: pick(random, `{to: "out"}`, `{parallel: [{to: "out"}], jobs: 2}`, `{parallel: [{where: "n >= 0"}], route_by: "kind"}, {to: "out"}`),
	}
}

// spec filters every tenth event, and makes a dead letter of every 97th.
func (y topology) spec(source, sink string) string {
	return fmt.Sprintf(`sources: in: %s
topics: all: {}
pipelines: a: [{from: "in"}, {select: ["n", "kind", "pad"]}, {where: "n %% 10 != 0"}, {where: "n %% 97 != 0 or int(kind) > 0"}, {publish: "all"}]
pipelines: b: [{subscribe: "all"}, {to: "copy"}]
pipelines: c: [{subscribe: "all", buffer: %q}, %s]
sinks: {copy: {driver: "file", path: "copy"}, out: %s}`, source, y.buffer, y.middle, strings.ReplaceAll(sink, `"PEER"`, `"SINK"`))
}

func (y topology) peers(t *testing.T, dir func() *Program) (upstream, downstream) {
	sink := downstreams[y.sink](t)
	if y.source != "file" {
		return upstreams[y.source](t), sink
	}
	return upstream{source: `{driver: "file", path: "in", watch: "20ms"}`, send: func(events []string) { dir().Append("in", Text(events)) }}, sink
}

func TestFaultsLoseNothing(t *testing.T) {
	t.Parallel()
	topologies, runs := 4, 2
	if *faultRuns > 0 {
		topologies, runs = (*faultRuns+24)/25, 25
	}
	for seed := range topologies {
		y := newTopology(seed)
		t.Run(fmt.Sprint(seed, " ", y.source, " to ", y.sink), func(t *testing.T) {
			if *faultRuns == 0 {
				t.Parallel()
			}
			source, sink := y.peers(t, nil)
			built := Build(t, y.spec(source.source, sink.sink))
			for run := range runs {
				t.Run(fmt.Sprint(run), func(t *testing.T) {
					t.Parallel()
					trial := &faultTrial{T: t, topology: y, random: rand.New(rand.NewPCG(uint64(seed), uint64(run))), p: built.Fresh(t)}
					trial.suffer()
					trial.check()
				})
			}
		})
	}
}

type faultTrial struct {
	*testing.T
	topology
	ledger
	random *rand.Rand
	p      *Program
	run    *Process
	from   upstream
	to     downstream
}

func (f *faultTrial) pause() { time.Sleep(time.Duration(f.random.IntN(150)) * time.Millisecond) }

func (f *faultTrial) traffic() {
	f.from.send(f.next(10 * (1 + f.random.IntN(10))))
	f.pause()
}

func (f *faultTrial) start() { f.run = f.p.Start("--drain-timeout=500ms") }

func (f *faultTrial) restart(signal os.Signal, meanwhile func()) {
	if f.run.Signal(signal).Exit(); strings.Contains(f.run.Log(), "goroutine ") {
		f.Fatal("it has crashed")
	}
	if meanwhile(); f.from.afterKill != nil {
		f.from.afterKill()
	}
	f.start()
}

// cutCheckpoint spares the files that hold events, of which a cut destroys the only copy.
func (f *faultTrial) cutCheckpoint() {
	_ = filepath.WalkDir(f.p.Path("state"), func(path string, entry fs.DirEntry, err error) error {
		if info, _ := os.Stat(path); err == nil && slices.Contains([]string{"files.json", "cursor"}, entry.Name()) {
			Must(f, os.Truncate(path, f.random.Int64N(info.Size()+1)))
		}
		return nil
	})
}

func (f *faultTrial) faults() map[string]func() {
	outage := func(setDown func(bool)) func() {
		return func() {
			setDown(true)
			f.traffic()
			if f.random.IntN(2) == 0 {
				f.restart(pick(f.random, syscall.SIGKILL, syscall.SIGTERM), func() {})
			}
			setDown(false)
		}
	}
	faults := map[string]func(){
		"kill -9":        func() { f.restart(syscall.SIGKILL, func() {}) },
		"SIGTERM":        func() { f.restart(syscall.SIGTERM, func() {}) },
		"cut checkpoint": func() { f.restart(syscall.SIGKILL, f.cutCheckpoint) },
		"sink refuses":   outage(f.to.outage.SetDown),
		"full disk": func() {
			room := f.random.Uint64N(30_000)
			_ = unix.Prlimit(f.run.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: room, Max: room}, nil)
			f.traffic()
			f.restart(pick(f.random, syscall.SIGKILL, syscall.SIGTERM), func() {})
		},
	}
	if r := f.to.receiver; r != nil {
		faults["sink hangs"] = outage(func(hangs bool) { map[bool]func(){true: r.stall.Lock, false: r.stall.Unlock}[hangs]() })
		faults["429"] = outage(func(isBusy bool) {
			r.locked(func() {
				if r.answer = nil; isBusy {
					r.answer = func(w http.ResponseWriter, _ *http.Request, _ []string) []string {
						w.WriteHeader(http.StatusTooManyRequests)
						return nil
					}
				}
			})
		})
	}
	if f.from.outage != nil {
		faults["broker restarts"] = func() {
			f.from.send(f.next(100))
			f.from.outage.SetDown(true)
			f.pause()
			f.from.outage.SetDown(false)
		}
	}
	return faults
}

func (f *faultTrial) suffer() {
	f.from, f.to = f.peers(f.T, func() *Program { return f.p })
	f.p.Env = slices.Clone(f.from.env)
	for _, variable := range f.to.env {
		f.p.Env = append(f.p.Env, strings.Replace(variable, "PEER=", "SINK=", 1))
	}
	f.start()
	faults := f.faults()
	for range 5 {
		name := pick(f.random, slices.Sorted(maps.Keys(faults))...)
		f.traffic()
		f.Log(name)
		faults[name]()
	}
}

// copied leaves out the start of an event that a kill has cut, which the file sink keeps as a line of its own.
func (f *faultTrial) copied() []string {
	return slices.DeleteFunc(f.p.Lines("copy"), func(line string) bool {
		return !strings.HasSuffix(line, "}") && slices.ContainsFunc(f.sent, func(event string) bool { return strings.HasPrefix(event, line) })
	})
}

func (f *faultTrial) check() {
	var want, dead []string
	for n, event := range f.sent {
		if n%10 != 0 && n%97 == 0 {
			dead = append(dead, event)
		} else if n%10 != 0 {
			want = append(want, event)
		}
	}
	deadLetters := func() (events []string) {
		for _, line := range f.p.Lines(DeadLetters) {
			var letter struct{ Raw string }
			_ = json.Unmarshal([]byte(line), &letter)
			events = append(events, letter.Raw)
		}
		return Distinct(events)
	}
	Await(f, "every event", func() bool {
		time.Sleep(50 * time.Millisecond)
		return len(Distinct(f.copied())) >= len(want) && len(deadLetters()) >= len(dead) && len(Distinct(f.to.received())) >= len(want)
	})
	f.run.Kill()
	f.run, _ = f.p.StartWithAdmin()
	f.run.Stop()
	EqualUnordered(f, Distinct(f.to.received()), want)
	EqualUnordered(f, deadLetters(), dead)
	seen := map[string]bool{}
	firsts := slices.DeleteFunc(f.copied(), func(event string) (isRepeat bool) {
		isRepeat, seen[event] = seen[event], true
		return isRepeat
	})
	if EqualUnordered(f, firsts, want); f.source == "file" {
		Equal(f, firsts, want)
	}
}
