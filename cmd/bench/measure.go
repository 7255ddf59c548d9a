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

const deadline = 3 * time.Minute

type usage struct {
	cpu, wall time.Duration
	// peak is the resident memory in bytes, or 0 where there is no /proc.
	peak uint64
}

// timed is the median of a contender's runs. One without a name has not run.
type timed struct {
	name string
	usage
}

type result struct {
	name              string
	events, bytes     float64
	ours, peer, floor timed
}

// measure runs the program, its peer and its floor in turn.
func measure(w workload, data *dataset, o options) (result, error) {
	ours := contender{name: ourName, job: w, argv: []string{filepath.Join(o.folder, "program")}, env: w.env}
	peer, peerErr := peerOf(w, o)
	floor, floorErr := floorOf(w, o)
	var rulesErr error
	if w.sigmaRules > 0 {
		rulesErr = os.WriteFile(filepath.Join(filepath.Dir(ours.argv[0]), sigmaFile), []byte(sigmaRules(w.sigmaRules)), 0o600)
	}
	compileErr := compile(w.spec(), ours.argv[0])
	if err := errors.Join(rulesErr, compileErr, peerErr, floorErr); err != nil {
		return result{}, err
	}
	var runs [3][]usage
	for range o.runs {
		for i, c := range []contender{ours, peer, floor} {
			if c.argv == nil {
				continue
			}
			u, err := once(c, data, o)
			runs[i] = append(runs[i], u)
			if err != nil {
				return result{}, err
			}
		}
	}
	return result{
		name: w.name, events: float64(data.total()), bytes: float64(data.bytes),
		ours: timed{ours.name, median(runs[0])}, peer: timed{peer.name, median(runs[1])}, floor: timed{floor.name, median(runs[2])},
	}, nil
}

func median(all []usage) usage {
	if all == nil {
		return usage{}
	}
	slices.SortFunc(all, func(a, b usage) int { return cmp.Compare(a.cpu, b.cpu) })
	return all[len(all)/2]
}

// once fails unless exactly the wanted number of events is delivered.
func once(c contender, data *dataset, o options) (u usage, err error) {
	w := c.job
	ctx, cancel := context.WithTimeout(context.Background(), deadline)
	defer cancel()
	s, err := newScene(ctx, data, filepath.Join(o.folder, "run"), c.argv)
	if err != nil {
		return u, err
	}
	s.Env = append(s.Env, c.env...)
	if w.want != nil {
		s.want = w.want(data)
	}
	if w.stage != nil {
		if err := w.stage(s); err != nil {
			return u, err
		}
	}
	var log strings.Builder
	s.Stderr = &log
	s.isEndless = s.isEndless || c.isPeer
	start := time.Now()
	if err := s.Start(); err != nil {
		return u, err
	}
	u.peak, err = s.await()
	u.wall, u.cpu = time.Since(start), cpuTime(s.ProcessState)
	if got := s.delivered(); got != s.want || err != nil && c.name == ourName {
		return u, errors.Join(err, fmt.Errorf("%s delivered %d events of %d:\n%s", c.name, got, s.want, &log))
	}
	return u, nil
}

// await watches the memory, since the figure that the system gives at the end includes this process's.
func (s *scene) await() (peak uint64, err error) {
	exited := make(chan error, 1)
	go func() { exited <- s.Wait() }()
	if s.feed != nil {
		go s.feed()
	}
	for isStopping := false; ; {
		peak = max(peak, peakMemory(s.Process))
		select {
		case err := <-exited:
			return peak, err
		case <-time.After(10 * time.Millisecond):
		}
		if s.isEndless && !isStopping && s.delivered() >= s.want {
			isStopping = s.Process.Signal(syscall.SIGTERM) == nil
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
