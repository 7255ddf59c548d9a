package e2e_test

import (
	"errors"
	"flag"
	"fmt"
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
			var unharmed goroutines
			t.Run("no faults", func(t *testing.T) {
				trial := y.begin(t, built, rand.NewPCG(0, 0))
				trial.traffic()
				trial.awaitDelivery()
				unharmed = trial.goroutines()
			})
			for run := range runs {
				t.Run(fmt.Sprint(run), func(t *testing.T) {
					t.Parallel()
					trial := y.begin(t, built, rand.NewPCG(uint64(seed), uint64(run)))
					trial.suffer()
					trial.check(unharmed)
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
	// destroyed has the content of the files that were cut while they held the only copy of events.
	destroyed string
}

func (y topology) begin(t *testing.T, built *Program, seed rand.Source) *faultTrial {
	f := &faultTrial{T: t, topology: y, random: rand.New(seed), p: built.Fresh(t)}
	f.from, f.to = y.peers(t, func() *Program { return f.p })
	if f.from.runsIn != nil {
		f.from.runsIn(f.p)
	}
	f.p.Env = slices.Clone(f.from.env)
	for _, variable := range f.to.env {
		f.p.Env = append(f.p.Env, strings.Replace(variable, "PEER=", "SINK=", 1))
	}
	f.start()
	return f
}

func (f *faultTrial) pause() { time.Sleep(time.Duration(f.random.IntN(150)) * time.Millisecond) }

func (f *faultTrial) traffic() {
	f.from.send(f.next(10 * (1 + f.random.IntN(10))))
	f.pause()
}

func (f *faultTrial) start() { f.run = f.p.Start("--drain-timeout=500ms", "--admin=127.0.0.1:0") }

func (f *faultTrial) restart(signal os.Signal, meanwhile func()) {
	f.run.Signal(signal).Exit()
	if strings.Contains(f.run.Log(), "goroutine ") {
		f.Fatal("it has crashed")
	}
	meanwhile()
	if f.from.afterKill != nil {
		f.from.afterKill()
	}
	f.start()
}

// cut gives a fault that cuts the state files of these names.
func (f *faultTrial) cut(holdEvents bool, patterns ...string) func() {
	return func() {
		f.restart(syscall.SIGKILL, func() {
			for _, pattern := range patterns {
				paths, _ := filepath.Glob(f.p.Path("state/*/" + pattern))
				for _, path := range paths {
					content, err := os.ReadFile(path)
					Must(f, errors.Join(err, os.Truncate(path, f.random.Int64N(int64(len(content))+1))))
					if holdEvents {
						f.destroyed += string(content)
					}
				}
			}
		})
	}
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
		"kill -9":           func() { f.restart(syscall.SIGKILL, func() {}) },
		"SIGTERM":           func() { f.restart(syscall.SIGTERM, func() {}) },
		"cut checkpoints":   f.cut(false, "files.json", "*.positions", "cursor"),
		"cut stored events": f.cut(true, "*.spool", "*.staged"),
		"sink refuses":      outage(f.to.outage.SetDown),
		"full disk": func() {
			room := f.random.Uint64N(30_000)
			_ = unix.Prlimit(f.run.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: room, Max: room}, nil)
			f.traffic()
			f.restart(pick(f.random, syscall.SIGKILL, syscall.SIGTERM), func() {})
		},
	}
	if r := f.to.receiver; r != nil {
		faults["sink hangs"] = outage(func(hangs bool) { map[bool]func(){true: r.stall.Lock, false: r.stall.Unlock}[hangs]() })
		faults["429"] = outage(func(isBusy bool) { r.refuseWith(map[bool]int{true: http.StatusTooManyRequests}[isBusy]) })
	}
	if f.from.join != nil {
		faults["rebalance"] = func() {
			f.from.send(f.next(100))
			defer f.from.join()()
			f.traffic()
		}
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
	faults := f.faults()
	for range 5 {
		name := pick(f.random, slices.Sorted(maps.Keys(faults))...)
		f.traffic()
		f.Log(name)
		faults[name]()
	}
}
