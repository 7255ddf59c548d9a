package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/try"
	"github.com/pipec-dev/pipec/runtime/trial"
)

// trying is the state of one pipec try command.
type trying struct {
	specPath string
	tags     []string
	sample   try.Sample
	format   string
	traces   bool
	// watcher is nil without --watch.
	watcher *try.Watcher
}

func tryCommand() *cobra.Command {
	var t trying
	var watches bool
	cmd := &cobra.Command{
		Use: "try SPEC [FILE]", Short: "Run a sample through a spec, and show what each sink would get", Args: arguments(1, 2),
		Long: "Runs a sample (default: stdin) through the generated code, with every driver replaced, and prints\n" +
			"what each sink would send, and the dead letters. Nothing listens, and nothing is sent or stored.",
		Example: "  pipec try spec.cue sample.log --trace --watch\n  head auth.log | pipec try spec.cue --source hec --meta sourcetype=linux_secure",
	}
	cmd.Flags().StringArrayVarP(&t.tags, "tag", "t", nil, "set a CUE @tag, as `key=value`")
	cmd.Flags().StringVar(&t.sample.Source, "source", "", "the `name` of the source that gets the sample, if the spec has several")
	cmd.Flags().StringArrayVar(&t.sample.Meta, "meta", nil, "set one of the driver's fields, for rules and $meta, as `key=value`")
	cmd.Flags().BoolVar(&t.traces, "trace", false, "show the rule that took each record, and what each step did to it")
	cmd.Flags().BoolVar(&watches, "watch", false, "try again whenever the spec, a table, a rule or the sample changes")
	choiceFlag(cmd, &t.format, "format", "how to print the results", "text", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		t.specPath = args[0]
		if len(args) > 1 && args[1] != "-" {
			t.sample.Path = args[1]
		}
		if watches {
			t.watch(cmd.Context())
			return nil
		}
		return t.once(cmd.Context())
	}
	return cmd
}

// watch tries until the user stops it, whatever goes wrong.
func (t *trying) watch(ctx context.Context) {
	const clearScreen = "\x1b[H\x1b[2J\x1b[3J"
	t.watcher = try.NewWatcher(t.specPath, t.sample.Path)
	for {
		if isTerminal(os.Stdout) {
			fmt.Print(clearScreen)
		}
		err := t.once(ctx)
		if ctx.Err() != nil {
			return
		}
		if err != nil && !errors.Is(err, errAtFault) {
			fmt.Fprintln(os.Stderr, "pipec:", err)
		}
		fmt.Fprintln(os.Stderr, "watching for changes (Ctrl-C ends)")
		hasChanged := t.watcher.Wait(ctx)
		if !hasChanged {
			return
		}
	}
}

func (t *trying) once(ctx context.Context) error {
	spec, err := specFlags{tags: t.tags}.check(t.specPath)
	if t.watcher != nil && spec.Spec != nil {
		t.watcher.SetRules(spec.Spec) // the mistake may be in one of them
	}
	if err != nil {
		return err
	}
	if t.watcher != nil {
		t.watcher.AddTables(spec.Spec)
	}
	err = t.readSample(ctx)
	if err != nil {
		return err
	}
	attempt, err := try.Prepare(spec.Spec, t.sample, t.traces)
	if err != nil {
		return err
	}
	if attempt.Guess != "" {
		fmt.Fprintln(os.Stderr, "note:", attempt.Guess)
	}
	purpose := "try"
	if t.traces {
		purpose = "trace"
	}
	binary, err := compileCached(ctx, spec, purpose, func(*model.Spec) ([]byte, error) { return attempt.Source, nil })
	if err != nil {
		return err
	}
	report, err := attempt.Run(ctx, binary)
	if err != nil {
		return err
	}
	return t.show(report)
}

// readSample reads a regular file anew for each try. It reads stdin or a pipe only the first time.
func (t *trying) readSample(ctx context.Context) error {
	if t.sample.Content != nil && !isRereadable(t.sample.Path) {
		return nil
	}
	if t.sample.Path == "" && isTerminal(os.Stdin) {
		fmt.Fprintln(os.Stderr, "paste a sample, and end it with Ctrl-D")
	}
	// The read of a terminal or a pipe cannot be interrupted, so it runs in a goroutine that Ctrl-C abandons.
	var content []byte
	done := make(chan error, 1)
	go func() {
		var err error
		content, err = readBounded(t.sample.Path)
		done <- err
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-done:
		t.sample.Content = content
		return err
	}
}

// isRereadable is true also of a missing file, whose absence must be reported.
func isRereadable(path string) bool {
	info, err := os.Stat(path)
	return path != "" && (err != nil || info.Mode().IsRegular())
}

// readBounded reads a sample from a file, or for no path from stdin.
func readBounded(path string) ([]byte, error) {
	input := os.Stdin
	if path != "" {
		file, err := os.Open(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read the sample: %w", err)
		}
		defer file.Close()
		input = file
	}
	content, err := io.ReadAll(io.LimitReader(input, trial.MaxSample+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read the sample: %w", err)
	}
	if len(content) > trial.MaxSample {
		return nil, trial.ErrLargeSample
	}
	return content, nil
}

// show puts the results on stdout, and the warnings and counts on stderr.
func (t *trying) show(report *try.Report) (err error) {
	if t.format == "json" {
		err = report.WriteJSON(os.Stdout)
	} else {
		err = report.WriteText(os.Stdout, styleOf(os.Stdout))
	}
	for _, warning := range report.Warnings {
		fmt.Fprintln(os.Stderr, "warning:", warning)
	}
	fmt.Fprintln(os.Stderr, report.Summary())
	return err
}

func styleOf(file *os.File) try.Style {
	const usualWidth = 120
	width, _, _ := term.GetSize(int(file.Fd())) // an unknown width is 0
	return try.Style{IsColoured: takesColour(file), Width: cmp.Or(max(width, 0), usualWidth)}
}
