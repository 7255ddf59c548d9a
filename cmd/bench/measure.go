package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

const (
	// deadline is how long one run may take.
	deadline = 3 * time.Minute
	// pollInterval is how often a running program's memory and output are looked at.
	pollInterval = 10 * time.Millisecond
)

// usage is what one run cost.
type usage struct {
	cpu, wall time.Duration
	// peak is the resident memory in bytes, or 0 where there is no /proc.
	peak uint64
}

// timed is the usage of a contender's median run. Its name is empty if the workload has no such contender.
type timed struct {
	name string
	usage
}

// result is a row of the table. events and bytes are the size of the input.
type result struct {
	name              string
	events, bytes     float64
	ours, peer, floor timed
}

// measure runs the program, its peer and its floor in turn, so that a change in the machine's load affects them alike.
func measure(w workload, data *dataset, o options) (result, error) {
	ours, oursErr := programOf(w, o)
	peer, peerErr := peerOf(w, o)
	floor, floorErr := floorOf(w, o)
	err := errors.Join(oursErr, peerErr, floorErr)
	if err != nil {
		return result{}, err
	}
	runs := map[*contender][]usage{}
	for range o.runs {
		for _, c := range []*contender{&ours, &peer, &floor} {
			if c.argv == nil {
				continue
			}
			u, err := runOnce(*c, data, o)
			if err != nil {
				return result{}, err
			}
			runs[c] = append(runs[c], u)
		}
	}
	return result{
		name:   w.name,
		events: float64(data.total()),
		bytes:  float64(data.bytes),
		ours:   timed{ours.name, median(runs[&ours])},
		peer:   timed{peer.name, median(runs[&peer])},
		floor:  timed{floor.name, median(runs[&floor])},
	}, nil
}

// median gives the run in the middle by CPU time.
func median(all []usage) usage {
	if all == nil {
		return usage{}
	}
	slices.SortFunc(all, func(a, b usage) int { return cmp.Compare(a.cpu, b.cpu) })
	return all[len(all)/2]
}

// runOnce times one run. It fails unless exactly the wanted number of events is delivered.
func runOnce(c contender, data *dataset, o options) (usage, error) {
	ctx, cancel := context.WithTimeout(context.Background(), deadline)
	defer cancel()
	s, err := newScene(ctx, data, filepath.Join(o.folder, "run"), c.argv)
	if err != nil {
		return usage{}, err
	}
	err = s.prepareFor(c)
	if err != nil {
		return usage{}, err
	}
	var log strings.Builder
	s.Stderr = &log
	start := time.Now()
	err = s.Start()
	if err != nil {
		return usage{}, err
	}
	peak, exitErr := s.await()
	u := usage{wall: time.Since(start), cpu: cpuTime(s.ProcessState), peak: peak}
	// Only pipec's program must exit cleanly. SIGTERM simply kills a floor.
	hasFailed := exitErr != nil && c.name == ourName
	got := s.delivered()
	if hasFailed || got != s.want {
		return u, errors.Join(exitErr, fmt.Errorf("%s delivered %d events of %d:\n%s", c.name, got, s.want, &log))
	}
	return u, nil
}

func (s *scene) prepareFor(c contender) error {
	s.Env = append(s.Env, c.env...)
	s.isEndless = c.isPeer
	if c.job.want != nil {
		s.want = c.job.want(s.data)
	}
	if c.job.stage == nil {
		return nil
	}
	return c.job.stage(s)
}

// await feeds the started program and waits for it to exit. It polls for the peak of memory, because the figure that
// the kernel reports at exit also covers the memory of the benchmark, from which the program was forked.
func (s *scene) await() (peak uint64, err error) {
	exited := make(chan error, 1)
	go func() { exited <- s.Wait() }()
	if s.feed != nil {
		go s.feed()
	}
	isStopping := false
	for {
		peak = max(peak, peakMemory(s.Process))
		select {
		case err := <-exited:
			return peak, err
		case <-time.After(pollInterval):
		}
		if !s.isEndless || isStopping {
			continue
		}
		delivered := s.delivered()
		if delivered >= s.want {
			signalErr := s.Process.Signal(syscall.SIGTERM)
			isStopping = signalErr == nil
		}
	}
}

func cpuTime(state *os.ProcessState) time.Duration { return state.UserTime() + state.SystemTime() }

// peakMemory gives 0 for a process that has ended, and where there is no /proc.
func peakMemory(process *os.Process) uint64 {
	proc, err := procfs.NewProc(process.Pid)
	if err != nil {
		return 0
	}
	status, _ := proc.NewStatus()
	return status.VmHWM
}
