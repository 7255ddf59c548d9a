// Package program is the process around a flow.Graph: flags, the environment, the state folder, signals
// and the exit status.
package program

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/peterbourgon/ff/v3"

	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/sink/deadletters"
)

// Exit statuses, besides 0 for a full drain.
const (
	exitFailed      = 1
	exitDeadLetters = 3
)

// version identifies the build. pipec sets it through the linker, so that generated code has no stamp.
var version = "(built without pipec)"

// Program is a compiled spec.
type Program struct {
	Name   string
	Fields []scan.Path
	Limits flow.Limits
	// Wire adds the spec's components to the graph.
	Wire func(g *flow.Graph, env *Env)
}

// Main runs the program, and exits.
func Main(p Program) { os.Exit(p.run(os.Args[1:])) }

func (p Program) run(args []string) int {
	options, showVersion, err := p.parseFlags(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		return 0
	case err != nil:
		fmt.Fprintf(os.Stderr, "%s: %v\n", p.Name, err)
		return exitFailed
	case showVersion:
		fmt.Println(p.Name, version)
		return 0
	}

	// A closed pipe must be an error with a message, not a silent death.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer stop()

	g := flow.NewGraph(options)
	local := deadletters.New(options.StateDir)
	if err := p.serve(ctx, g, local); err != nil {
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
		return 0
	}
	return exitDeadLetters
}

func (p Program) serve(ctx context.Context, g *flow.Graph, local *deadletters.Sink) error {
	var env Env
	g.DeadLetters(g.Sink("dead_letters", local))
	p.Wire(g, &env)
	if err := env.err(); err != nil {
		return err
	}
	unlock, err := lockState(g.StateDir)
	if err != nil {
		return err
	}
	defer unlock()
	return g.Run(ctx)
}

func (p Program) parseFlags(args []string) (options flow.Options, showVersion bool, err error) {
	options = flow.Options{Fields: scan.NewTable(p.Fields), Limits: p.Limits, Log: slog.New(slog.NewTextHandler(os.Stderr, nil))}
	flags := flag.NewFlagSet(p.Name, flag.ContinueOnError)
	flags.Usage = func() {
		fmt.Fprintf(os.Stderr, "Runs the pipelines of %s. Each flag can also be set as PIPEC_<FLAG>.\n\n", p.Name)
		flags.PrintDefaults()
	}
	flags.StringVar(&options.StateDir, "state-dir", filepath.Join(".pipec", url.PathEscape(p.Name)), "the `folder` for checkpoints and dead letters")
	flags.DurationVar(&options.DrainTimeout, "drain-timeout", 25*time.Second, "how long to wait for the sinks after SIGTERM")
	flags.BoolFunc("version", "print the version and exit", func(text string) error {
		// Images often set PIPEC_VERSION to a release number, which must not stop the program.
		showVersion = text == "true" || text == "1"
		return nil
	})
	flags.Func("log-format", "`text` (the default) or json", func(name string) error {
		if name == "json" {
			options.Log = slog.New(slog.NewJSONHandler(os.Stderr, nil))
		} else if name != "text" {
			return errors.New("must be text or json")
		}
		return nil
	})
	if err = ff.Parse(flags, args, ff.WithEnvVarPrefix("PIPEC")); err == nil && flags.NArg() > 0 {
		err = fmt.Errorf("unexpected argument %q: inputs are named in the spec", flags.Arg(0))
	}
	return options, showVersion, err
}
