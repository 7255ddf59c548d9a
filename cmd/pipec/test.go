package main

import (
	"context"
	"fmt"
	"os"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/pipec-dev/pipec/compiler/emit"
	"github.com/pipec-dev/pipec/compiler/spectest"
)

// testRun is one use of pipec test.
type testRun struct {
	runner         spectest.Runner
	pattern, junit string
	isTree         bool
	// suites has the results so far. hasTests says that some spec has tests, whether they were picked or not.
	suites   []spectest.Suite
	hasTests bool
}

func testCommand() *cobra.Command {
	var t testRun
	cmd := &cobra.Command{
		Use:     "test SPEC",
		Short:   "Run a spec's tests through its generated code, with every driver replaced",
		Long:    "Runs a spec's tests through its generated code, with every driver replaced.\n" + treeHelp,
		Example: "  pipec test ./...\n  pipec test spec.cue --run login --update",
	}
	cmd.Flags().StringVar(&t.junit, "junit", "", "also write the results to this `file`, as JUnit XML")
	cmd.Flags().StringVar(&t.pattern, "run", "", "run only the tests whose names contain a match of this `regex`")
	cmd.Flags().BoolVar(&t.runner.Update, "update", false, "write what the sinks send to the tests' golden files")
	flags := addSpecFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error { return t.run(cmd.Context(), flags, args[0]) }
	return cmd
}

func (t *testRun) run(ctx context.Context, flags *specFlags, argument string) (err error) {
	t.runner.Filter, err = regexp.Compile(t.pattern)
	if err != nil {
		return fmt.Errorf("--run: %w", err)
	}
	t.isTree = isTree(argument)
	untested := flags.each(ctx, argument, func(spec checked) error { return t.test(ctx, spec) })
	if len(t.suites) == 0 && untested != nil {
		return untested
	}
	if len(t.suites) == 0 {
		fmt.Fprintln(os.Stderr, t.whyNone())
		return errAtFault
	}

	var all spectest.Results
	for _, suite := range t.suites {
		all = append(all, suite.Results...)
	}
	summary := all.Summary()
	if untested != nil {
		summary += ", but not every spec could be tested"
	}
	_, err = fmt.Println(summary)
	if err == nil && t.junit != "" {
		err = replaceFile(t.junit, spectest.JUnit(t.suites))
	}
	switch {
	case err != nil:
		return err
	case untested == nil && all.Failures() > 0:
		return errAtFault
	}
	return untested
}

// test runs and prints the tests of one spec. Those that fail are no error.
func (t *testRun) test(ctx context.Context, spec checked) error {
	t.hasTests = t.hasTests || spec.Tests != nil
	results, err := t.runner.Run(ctx, spec.Spec, func(purpose string) (string, error) {
		return compileCached(ctx, spec, purpose, emit.Trial)
	})
	if err != nil {
		return err
	}
	if t.isTree && spec.Tests == nil {
		fmt.Printf("# %s has no tests\n", spec.path)
	}
	if results == nil {
		return nil
	}
	suite := spectest.Suite{Name: spec.Name, Results: results}
	if t.isTree {
		suite.Name = spec.path
		fmt.Printf("# %s\n", spec.path)
	}
	t.suites = append(t.suites, suite)
	_, err = fmt.Print(results.Text())
	return err
}

// whyNone says why no test has run.
func (t *testRun) whyNone() string {
	const advice = `add tests: "a name": {input: […], expect: {…}}`
	switch {
	case t.hasTests:
		return fmt.Sprintf("no test's name matches --run %q", t.pattern)
	case t.isTree:
		return "no spec has tests: " + advice
	}
	return "the spec has no tests: " + advice
}
