package main

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/prometheus/procfs"

	"github.com/pipec-dev/pipec/compiler/build"
	"github.com/pipec-dev/pipec/compiler/check"
	"github.com/pipec-dev/pipec/compiler/emit"
	"github.com/pipec-dev/pipec/compiler/load"
)

//go:embed peers
var peerConfigs embed.FS

const deadline = 3 * time.Minute

type usage struct {
	cpu, wall time.Duration
	// peak is the resident memory in bytes, or 0 where there is no /proc.
	peak uint64
}

type result struct {
	name, rival   string
	events, bytes float64
	ours, theirs  usage
}

// measure runs the program and its rival in turn.
func measure(w workload, data *dataset, o options) (result, error) {
	r, binary := result{name: w.name, events: float64(data.total()), bytes: float64(data.bytes)}, filepath.Join(o.folder, "program")
	if err := compile(w.spec(), binary); err != nil {
		return r, err
	}
	rival, err := rivalOf(w, o)
	if err != nil {
		return r, err
	}
	var ours, theirs []usage
	for range o.runs {
		u, err := once(w, data, o, contender{argv: []string{binary}, env: w.env})
		if ours = append(ours, u); err == nil && rival.argv != nil {
			u, err = once(w, data, o, rival)
			theirs = append(theirs, u)
		}
		if err != nil {
			return r, err
		}
	}
	r.rival, r.ours, r.theirs = rival.name, median(ours), median(theirs)
	return r, nil
}

func median(all []usage) usage {
	if all == nil {
		return usage{}
	}
	slices.SortFunc(all, func(a, b usage) int { return cmp.Compare(a.cpu, b.cpu) })
	return all[len(all)/2]
}

func compile(text, binary string) error {
	if err := os.WriteFile(binary+".cue", []byte(text), 0o600); err != nil {
		return err
	}
	spec, diags, err := load.Spec(binary+".cue", nil)
	if err != nil {
		return err
	} else if spec != nil {
		_, more := check.Spec(spec)
		diags = append(diags, more...)
	}
	if diags.HasErrors() {
		return errors.Join(errors.New("its spec has errors"), diags.WriteText(os.Stderr, false))
	}
	source, err := emit.Program(spec)
	if err != nil {
		return err
	}
	return build.Binary(context.Background(), source, build.Options{Output: binary})
}

// contender is a program to time. One with a name is a rival, which never ends by itself.
type contender struct {
	name      string
	argv, env []string
}

func rivalOf(w workload, o options) (contender, error) {
	if w.floor != "" {
		self, err := os.Executable()
		return contender{floorName, []string{self}, []string{floorVariable + "=" + w.floor}}, err
	}
	name, config := filepath.Base(o.peer), filepath.Join(o.folder, w.peerConfig+".conf")
	argv := []string{o.peer, "-n", "-iNONE", "-f"}
	if strings.Contains(name, "fluent") {
		config, argv = filepath.Join(o.folder, w.peerConfig+".yaml"), []string{o.peer, "-q", "-c"}
	}
	text, _ := peerConfigs.ReadFile("peers/" + filepath.Base(config))
	if text == nil || o.peer == "" {
		return contender{}, nil
	}
	return contender{name: name, argv: append(argv, config)}, os.WriteFile(config, text, 0o600)
}

// once fails unless exactly the wanted number of events is delivered.
func once(w workload, data *dataset, o options, c contender) (u usage, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), deadline)
	defer cancel()
	s, err := newScene(ctx, data, filepath.Join(o.folder, "run"), c.argv)
	if err != nil {
		return u, err
	}
	if s.Env = append(s.Env, c.env...); w.want != nil {
		s.want = w.want(data)
	}
	if w.stage != nil {
		if err := w.stage(s); err != nil {
			return u, err
		}
	}
	var log strings.Builder
	s.Stderr, s.isEndless = &log, s.isEndless || c.name != ""
	start := time.Now()
	if err := s.Start(); err != nil {
		return u, err
	}
	u.peak, err = s.await()
	u.wall, u.cpu = time.Since(start), s.ProcessState.UserTime()+s.ProcessState.SystemTime()
	if got := s.delivered(); got != s.want || err != nil && c.name == "" {
		return u, errors.Join(err, fmt.Errorf("%s delivered %d events of %d:\n%s", cmp.Or(c.name, "the program"), got, s.want, &log))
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
		if process, err := procfs.NewProc(s.Process.Pid); err == nil {
			status, _ := process.NewStatus() // it may have ended
			peak = max(peak, status.VmHWM)
		}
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
