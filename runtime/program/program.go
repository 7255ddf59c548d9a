// Package program is the process around a flow.Graph: flags, the environment, the state folder, signals
// and the exit status.
package program

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/pipec-dev/pipec/runtime/admin"
	"github.com/pipec-dev/pipec/runtime/delivery"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/replay"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/sink/deadletters"
	"github.com/pipec-dev/pipec/runtime/state"
)

// Exit statuses, besides 0 for a full drain.
const (
	exitFailed      = 1
	exitDeadLetters = 3
)

// adminToken names a variable. The token is not a flag, since other users of the machine can see a command line.
const adminToken = "PIPEC_ADMIN_TOKEN"

// version identifies the build. pipec sets it through the linker, so that generated code has no stamp.
var version = "(built without pipec)"

// Program is a compiled spec.
type Program struct {
	Name   string
	Fields []scan.Path
	Limits driver.Limits
	// Deployments are the names that --deployment takes.
	Deployments []string
	// Renamed has the components that take over the state of others.
	Renamed []state.Rename
	// Wire adds the spec's components to the graph.
	Wire func(g *flow.Graph, env *Env)
}

// Main runs the program, and exits.
func Main(p Program) { os.Exit(p.run(os.Args[1:])) }

func (p Program) run(args []string) int {
	options, err := p.parseFlags(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		return 0
	case err != nil:
		fmt.Fprintf(os.Stderr, "%s: %v\n", p.Name, err)
		return exitFailed
	case options.showVersion:
		fmt.Println(p.Name, version)
		return 0
	}

	// A closed pipe must be an error with a message, not a silent death.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer stop()

	slog.SetDefault(options.Log) // for what belongs to no component, such as a rotated secret
	boundGarbage(p.Limits.Memory)
	if options.replays {
		return p.replay(ctx, options)
	}
	g := flow.NewGraph(options.Options)
	local := deadletters.New(options.stateDir)
	err = p.serve(ctx, g, local, options)
	if err != nil {
		options.Log.Error(err.Error())
		return exitFailed
	}
	count := g.DeadLetterCount()
	if count == 0 {
		return 0
	}
	log := options.Log.With("count", count)
	if local.Used() {
		log = log.With("file", local.Path())
	}
	log.Warn("some events became dead letters")
	if ctx.Err() != nil {
		return 0 // a stop by a signal is a success, so that a supervisor reports no failure
	}
	return exitDeadLetters
}

// open wires a graph, and takes the state folder.
func (p Program) open(g *flow.Graph, local *deadletters.Sink, env *Env, options options) (unlock func(), err error) {
	g.Renamed = p.Renamed
	g.DeadLetterPath = local.Path()
	g.DeadLetterFile(delivery.NewSink(g, "dead_letters", local))
	p.Wire(g, env)
	err = env.err()
	if err != nil {
		return nil, err
	}
	return g.State.Open(state.Changes{Renamed: p.Renamed, Discarded: options.discarded}, g.Log)
}

func (p Program) serve(ctx context.Context, g *flow.Graph, local *deadletters.Sink, options options) error {
	env := Env{deployment: options.deployment}
	config := admin.Config{Address: options.admin, Name: p.Name, Version: version, Replayer: replay.New(g, local)}
	if os.Getenv(adminToken)+os.Getenv(adminToken+"_FILE") != "" {
		config.Token = env.Secret(adminToken)
	}
	unlock, err := p.open(g, local, &env, options)
	if err != nil {
		return err
	}
	defer unlock()
	defer config.Replayer.Close()
	if options.admin != "" {
		err := admin.Start(g, config)
		if err != nil {
			return err
		}
	}
	if isTerminal(os.Stderr) {
		defer options.screen.showProgress(g)()
	}
	return g.Run(ctx)
}
