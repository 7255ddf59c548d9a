package program

import (
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/peterbourgon/ff/v3"

	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/state"
)

type options struct {
	flow.Options
	screen                      *screen
	stateDir, deployment, admin string
	discarded                   []string
	showVersion, replays        bool
}

func (p Program) parseFlags(args []string) (options options, err error) {
	options.screen = new(screen)
	options.Options = flow.Options{Fields: scan.NewTable(p.Fields), Limits: p.Limits, Log: slog.New(slog.NewTextHandler(options.screen, nil))}
	options.Descriptors, err = budget.SystemDescriptors()
	if err != nil {
		return options, err
	}
	flags := flag.NewFlagSet(p.Name, flag.ContinueOnError)
	flags.Usage = func() {
		fmt.Fprintf(os.Stderr, "Runs the pipelines of %s. Each flag can also be set as PIPEC_<FLAG>.\n\n", p.Name)
		flags.PrintDefaults()
	}
	flags.StringVar(&options.stateDir, "state-dir", filepath.Join(".pipec", url.PathEscape(p.Name)), "the `folder` for checkpoints and dead letters")
	flags.StringVar(&options.admin, "admin", "", "serve metrics, health and the status page on this `address`, such as localhost:9090")
	flags.DurationVar(&options.DrainTimeout, "drain-timeout", 25*time.Second, "how long to wait for the sinks after SIGTERM")
	flags.Func("deployment", "run only the pipelines of the deployment of this `name`", func(name string) error {
		options.deployment = name
		if !slices.Contains(p.Deployments, name) {
			return fmt.Errorf("the spec's deployments are %q", p.Deployments)
		}
		return nil
	})
	flags.Func("discard-state", "delete the state that the component of this `name` has left, if the spec no longer claims it", func(name string) error {
		options.discarded = append(options.discarded, strings.Split(name, ",")...)
		return nil
	})
	flags.BoolVar(&options.replays, "replay", false, "start no source: send the dead letters in the state folder in again, and exit")
	flags.BoolFunc("version", "print the version and exit", func(text string) error {
		// Images often set PIPEC_VERSION to a release number, which must not stop the program.
		options.showVersion = text == "true" || text == "1"
		return nil
	})
	flags.Func("log-format", "`text` (the default) or json", func(name string) error {
		switch name {
		case "text":
		case "json":
			options.Log = slog.New(slog.NewJSONHandler(options.screen, nil))
		default:
			return errors.New("must be text or json")
		}
		return nil
	})
	err = ff.Parse(flags, args, ff.WithEnvVarPrefix("PIPEC"))
	if err == nil && flags.NArg() > 0 {
		err = fmt.Errorf("unexpected argument %q: inputs are named in the spec", flags.Arg(0))
	}
	options.State = state.NewFolder(options.stateDir)
	return options, err
}
