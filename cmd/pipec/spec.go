package main

import (
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/pipec-dev/pipec/compiler/check"
	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
)

// checked is a spec without errors.
type checked struct {
	*model.Spec
	path  string
	tags  []string
	types *check.Result
}

// specFlags are the flags of every command that reads a spec.
type specFlags struct {
	tags   []string
	format string
	// fix is a flag of check alone.
	fix bool
}

// specCommand completes a command whose first argument is a spec, which it checks before action runs.
func specCommand(cmd *cobra.Command, action func(spec checked, rest []string) error) *cobra.Command {
	flags := addSpecFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		spec, err := flags.check(args[0])
		if err != nil {
			return err
		}
		return action(spec, args[1:])
	}
	return cmd
}

// addSpecFlags prepares a command whose first argument is a spec.
func addSpecFlags(cmd *cobra.Command) *specFlags {
	var flags specFlags
	cmd.Flags().StringArrayVarP(&flags.tags, "tag", "t", nil, "set a CUE @tag, as `key=value`")
	flags.format = "text"
	if cmd.Flags().Lookup("format") == nil {
		choiceFlag(cmd, &flags.format, "format", "how to print diagnostics", "text", "json", "github")
	}
	if cmd.Name() == "check" {
		cmd.Flags().BoolVar(&flags.fix, "fix", false, "first mend the errors that have a fix, in the spec's files")
	}
	if cmd.Args == nil {
		cmd.Args = arguments(1, 1)
	}
	cmd.ValidArgsFunction = cobra.FixedCompletions([]string{"cue"}, cobra.ShellCompDirectiveFilterFileExt)
	return &flags
}

// arguments requires between least and most positional arguments.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("usage: %s", cmd.UseLine())
		}
		return nil
	}
}

// check loads and checks a spec, and prints its diagnostics. It gives errAtFault if any is an error.
func (f specFlags) check(path string) (checked, error) {
	// Nearly all that a check allocates lives to its end, so collecting it often is wasted.
	debug.SetGCPercent(400)
	if f.fix {
		err := mend(path, f.tags)
		if err != nil {
			return checked{}, err
		}
	}
	result, diags, err := check.Path(path, f.tags)
	if err != nil {
		return checked{}, err
	}
	err = writeDiagnostics(diags, f.format, os.Stdout)
	if err == nil && diags.HasErrors() {
		err = errAtFault
	}
	return checked{Spec: result.Spec, path: path, tags: f.tags, types: result}, err
}

// writeDiagnostics writes the formats for machines to machineOutput, and text to stderr.
func writeDiagnostics(diags diag.List, format string, machineOutput io.Writer) error {
	switch format {
	case "json":
		return diags.WriteJSON(machineOutput)
	case "github":
		return diags.WriteGitHub(machineOutput)
	default:
		return diags.WriteText(os.Stderr, takesColour(os.Stderr))
	}
}

func takesColour(file *os.File) bool { return isTerminal(file) && os.Getenv("NO_COLOR") == "" }

func isTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check SPEC",
		Short: "Report a spec's mistakes",
		Long:  "Reports all of a spec's mistakes, and prints nothing if it has none. It needs no Go toolchain.\n" + treeHelp,
	}
	flags := addSpecFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		return flags.each(cmd.Context(), args[0], func(checked) error { return nil })
	}
	return cmd
}
