package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pipec-dev/pipec/compiler/ddl"
	"github.com/pipec-dev/pipec/compiler/explain"
	"github.com/pipec-dev/pipec/compiler/graph"
)

func graphCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{Use: "graph SPEC", Short: "Draw a spec's topology", Example: "  pipec graph spec.cue --format svg > spec.svg"}
	choiceFlag(cmd, &format, "format", "what to draw it as", "text", "mermaid", "dot", "svg")
	return specCommand(cmd, func(spec checked, _ []string) error {
		g := graph.New(spec.Spec)
		draw := map[string]func() string{"text": g.Text, "mermaid": g.Mermaid, "dot": g.DOT, "svg": g.SVG}[format]
		_, err := fmt.Print(draw())
		return err
	})
}

func explainCommand() *cobra.Command {
	var wantsDDL bool
	cmd := specCommand(&cobra.Command{
		Use:   "explain (SPEC [NAME] | CODE)",
		Short: "Show each source's routing and the event type after each step, or what a code means",
		Example: "  pipec explain spec.cue             every component\n" +
			"  pipec explain spec.cue events      those named events\n" +
			"  pipec explain spec.cue out --ddl   a ClickHouse table for the sink out\n" +
			"  pipec explain split-state          a diagnostic code",
		Args: arguments(1, 2),
	}, func(spec checked, rest []string) error {
		describe := explain.Spec
		if wantsDDL {
			describe = ddl.ForSink
		}
		text, err := describe(spec.Spec, spec.types, strings.Join(rest, ""))
		if err == nil {
			_, err = fmt.Print(text)
		}
		return err
	})
	cmd.Flags().BoolVar(&wantsDDL, "ddl", false, "print a ClickHouse table for the events of the sink NAME")
	explainSpec := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		page, isCode := explain.Code(args[0])
		if isCode && len(args) == 1 {
			_, err := fmt.Print(page)
			return err
		}
		_, err := os.Stat(args[0])
		if err != nil && !strings.ContainsAny(args[0], "./") {
			return fmt.Errorf("%s is neither a spec nor a code; the codes are %s", args[0], strings.Join(explain.Codes(), ", "))
		}
		return explainSpec(cmd, args)
	}
	return cmd
}
