// Command pipec compiles a CUE spec of an event pipeline into a Go program.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"
)

// errAtFault ends a command that has already said what is wrong with the spec or its tests.
var errAtFault = errors.New("the spec is at fault")

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	err := rootCommand().ExecuteContext(ctx)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errAtFault):
		return 1
	default:
		fmt.Fprintln(os.Stderr, "pipec:", err)
		return 2
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "pipec",
		Short: "Compile a CUE spec of an event pipeline into a fast Go program",
		Long: "pipec compiles a CUE spec of an event pipeline into a fast Go program.\n" +
			"A SPEC is a .cue file, or a folder that holds a CUE package.\n\n" +
			"It exits 0, 1 when the spec or its tests are at fault, and 2 for anything else.",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w (see %s --help)", err, cmd.CommandPath())
	})
	root.AddCommand(initCommand(), checkCommand(), tryCommand(), testCommand(), genCommand(), buildCommand(), runCommand(), graphCommand(), explainCommand(), k8sCommand())
	root.AddCommand(adminCommands()...)
	root.AddCommand(&cobra.Command{
		Use: "version", Short: "Print pipec's version", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) { fmt.Println("pipec version", version()) },
	})
	return root
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return "(unknown)"
}
