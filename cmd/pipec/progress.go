package main

import (
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"
)

// progress tells what a slow command is doing: in one changing line on a terminal, or else every few seconds.
type progress struct {
	activity       atomic.Pointer[string]
	done, finished chan struct{}
}

const (
	// quietStart is how long a command may take before any progress is shown.
	quietStart = time.Second
	// terminalPeriod and logPeriod are the times between reports, on a terminal and elsewhere.
	terminalPeriod = 100 * time.Millisecond
	logPeriod      = 5 * time.Second
	// leastWidth is assumed of a terminal that is narrower, or whose width is unknown.
	leastWidth = 40
)

func startProgress(title string) *progress {
	p := &progress{done: make(chan struct{}), finished: make(chan struct{})}
	p.report("running go build")
	go p.show(title, isTerminal(os.Stderr))
	return p
}

func (p *progress) report(activity string) { p.activity.Store(&activity) }

func (p *progress) stop() {
	close(p.done)
	<-p.finished
}

func (p *progress) show(title string, terminal bool) {
	const clearLine = "\r\x1b[K"
	defer close(p.finished)
	start := time.Now()
	for wait := quietStart; ; {
		select {
		case <-p.done:
			if terminal && wait != quietStart {
				fmt.Fprint(os.Stderr, clearLine)
			}
			return
		case <-time.After(wait):
		}
		line := fmt.Sprintf("pipec: %s (%v): %s", title, time.Since(start).Round(time.Second), *p.activity.Load())
		wait = logPeriod
		if !terminal {
			fmt.Fprintln(os.Stderr, line)
			continue
		}
		width, _, _ := term.GetSize(int(os.Stderr.Fd())) // an unknown width is 0
		fmt.Fprint(os.Stderr, clearLine, runewidth.Truncate(line, max(width, leastWidth)-1, "…"))
		wait = terminalPeriod
	}
}
