package program

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/replay"
	"github.com/pipec-dev/pipec/runtime/sink/deadletters"
	"github.com/pipec-dev/pipec/runtime/state"
)

// replay is the program with --replay. It gives the exit status.
func (p Program) replay(ctx context.Context, options options) int {
	inputEnded := make(chan struct{})
	options.InsteadOfSources = inputEnded
	g := flow.NewGraph(options.Options)
	_, err := os.Stat(options.stateDir)
	if err != nil {
		g.Log.Error("cannot replay: give the program its usual --state-dir", "error", err)
		return exitFailed
	}
	local := deadletters.New(options.stateDir)
	unlock, err := p.open(g, local, &Env{deployment: options.deployment}, options)
	if errors.Is(err, state.ErrLocked) {
		err = fmt.Errorf("the state folder %s is locked by another process: for a program that is running, use pipec replay --admin ADDR", options.stateDir)
	}
	if err != nil {
		g.Log.Error(err.Error())
		return exitFailed
	}
	defer unlock()
	summary, err := replayOnly(ctx, g, replay.New(g, local), func() { close(inputEnded) })
	if summary.IsFinal {
		fmt.Fprint(os.Stderr, summary.Text()) // stdout may be a sink
	}
	if err != nil {
		g.Log.Error(err.Error())
		return exitFailed
	}
	if summary.ExitStatus() == 0 && g.DeadLetterCount() > 0 {
		g.Log.Warn("some events became dead letters behind a disk buffer or a summarize", "count", g.DeadLetterCount())
		return exitDeadLetters
	}
	return summary.ExitStatus()
}

// replayOnly runs a graph on its dead letters in place of its sources. endInput closes the graph's InsteadOfSources.
func replayOnly(ctx context.Context, g *flow.Graph, replayer *replay.Replayer, endInput func()) (replay.Summary, error) {
	pass, err := replayer.Start(ctx)
	if err != nil {
		return replay.Summary{}, err
	}
	go func() {
		awaitOrGiveUp(g, pass, pass.Sent)
		if !pass.HasOnlyFiniteInput() {
			g.SetInputGoesOn() // so open windows stay open
		}
		endInput()
		awaitOrGiveUp(g, pass, pass.Done)
		time.AfterFunc(g.DrainTimeout, g.Stop) // what is still in a disk buffer then is safe there
	}()
	err = g.Run(ctx)
	replayer.Close()
	return pass.Summary(), err
}

// awaitOrGiveUp waits until reached is closed, or the program stops. If nothing is delivered for DrainTimeout, it
// aborts the replay and stops the program. The letters are safe in their file, so there is no need to wait for a sink
// that is down.
func awaitOrGiveUp(g *flow.Graph, pass *replay.Replay, reached <-chan struct{}) {
	const period = 100 * time.Millisecond
	for pass.Standstill() < g.DrainTimeout {
		select {
		case <-reached:
			return
		case <-g.Stopping.Done():
			return
		case <-time.After(period):
		}
	}
	pass.Abort(fmt.Errorf("nothing was delivered for %v (--drain-timeout)", g.DrainTimeout))
	g.StopInHaste()
}
