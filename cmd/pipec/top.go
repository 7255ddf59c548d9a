package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/mattn/go-runewidth"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/pipec-dev/pipec/runtime/admin"
	"github.com/pipec-dev/pipec/runtime/drawing"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

func topCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "top --admin ADDR", Short: "Show a live table of a running program", Args: cobra.NoArgs,
		Long: "Shows each component's rates and counts, every second until Ctrl-C. Into a pipe, it prints one table.",
	}
	client := newAdminClient(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		previous, err := client.report(cmd.Context())
		if err != nil {
			return err
		}
		isLive := isTerminal(os.Stdout)
		if isLive {
			const ownScreen, sharedScreen = "\x1b[?1049h\x1b[?25l", "\x1b[?25h\x1b[?1049l"
			fmt.Print(ownScreen)
			defer fmt.Print(sharedScreen)
			redraw(topTable(previous, previous))
		}
		for ticks := time.Tick(time.Second); ; {
			select {
			case <-cmd.Context().Done():
				return nil
			case <-ticks:
			}
			report, err := client.report(cmd.Context())
			if err != nil {
				return err
			} else if !isLive {
				_, err = fmt.Print(topTable(previous, report))
				return err
			}
			redraw(topTable(previous, report))
			previous = report
		}
	}
	return cmd
}

func (c *adminClient) report(ctx context.Context) (report admin.Report, err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	body, err := c.get(ctx, "/status.json")
	if err != nil {
		return report, err
	}
	defer body.Close()
	err = json.NewDecoder(body).Decode(&report)
	return report, err
}

func redraw(text string) {
	width, height, _ := term.GetSize(int(os.Stdout.Fd())) // an unknown size is 0
	lines := strings.Split(text, "\n")
	for i := range lines {
		if lines[i] = runewidth.Truncate(lines[i], max(width, 40), "…"); strings.Contains(lines[i], " STALLED") || strings.Contains(lines[i], " FAILING") {
			lines[i] = "\x1b[31m" + lines[i] + "\x1b[0m"
		}
	}
	fmt.Print("\x1b[H", strings.Join(lines[:min(len(lines), max(height, 10))], "\x1b[K\n"), "\x1b[J")
}

func topTable(previous, report admin.Report) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s, %s in flight\n\n", drawing.OneLine(report.Name), report.State, humanize.IBytes(uint64(report.MemoryBytes)))
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "COMPONENT\tIN/S\tOUT/S\tSENT\tFILTERED\tDROPPED\tDEAD\tSTATE")
	seconds := max(report.Time.Sub(previous.Time).Seconds(), 0.001)
	for i, c := range slices.Backward(report.Components) {
		before := c
		if i < len(previous.Components) {
			before = previous.Components[i]
		}
		fmt.Fprint(table, drawing.OneLine(c.Name))
		for _, count := range []int64{int64(float64(c.Received-before.Received) / seconds), int64(float64(c.Sent-before.Sent) / seconds), c.Sent, c.Filtered, c.Dropped, c.DeadLetters} {
			fmt.Fprint(table, "\t", humanize.Comma(max(count, 0)))
		}
		fmt.Fprint(table, "\t", stateOf(c), "\n")
	}
	_ = table.Flush() // it writes to memory
	for _, reason := range report.DeadLetters[:min(len(report.DeadLetters), 5)] {
		fmt.Fprintf(&text, "\n%s dead at %s: %s", humanize.Comma(reason.Count), drawing.OneLine(reason.Component), drawing.OneLine(reason.Reason))
	}
	return text.String() + "\n"
}

func stateOf(c telemetry.ComponentStatus) string {
	switch {
	case c.Stalled:
		return "STALLED " + drawing.OneLine(c.Error)
	case c.Error != "":
		return "FAILING " + drawing.OneLine(c.Error)
	case c.Blocking:
		return "held up"
	}
	return "ok"
}
