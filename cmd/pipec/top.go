package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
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
		var terminal screen
		isLive := isTerminal(os.Stdout)
		if isLive {
			const ownScreen, sharedScreen = "\x1b[?1049h\x1b[?25l", "\x1b[?25h\x1b[?1049l"
			fmt.Print(ownScreen)
			defer fmt.Print(sharedScreen)
			terminal.redraw(topTable(admin.Report{}, previous))
		}
		latest := previous
		for ticks := time.Tick(time.Second); ; {
			select {
			case <-cmd.Context().Done():
				return nil
			case <-ticks:
			}
			report, err := client.report(cmd.Context())
			switch {
			case !isLive && err != nil:
				return err
			case !isLive:
				_, err = fmt.Print(topTable(previous, report))
				return err
			case err != nil:
				terminal.redraw(silentTable(latest))
				previous = admin.Report{}
			default:
				terminal.redraw(topTable(previous, report))
				previous, latest = report, report
			}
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

// alarming matches the lines that are drawn in red.
var alarming = regexp.MustCompile(` (STALLED|FAILING|WARNING|NO ANSWER)`)

// screen is the lines that the terminal shows, and its size when they were drawn.
type screen struct {
	lines         []string
	width, height int
}

func (s *screen) redraw(text string) {
	width, height, _ := term.GetSize(int(os.Stdout.Fd())) // an unknown size is 0
	fmt.Print(s.update(text, max(width, 40), max(height, 10)))
}

// update gives what to write so that the terminal shows a text. It leaves the lines that are the same alone,
// since many terminals end a selection that is written over.
func (s *screen) update(text string, width, height int) string {
	var out strings.Builder
	if width != s.width || height != s.height {
		out.WriteString("\x1b[2J")
		*s = screen{lines: make([]string, height), width: width, height: height}
	}
	lines := make([]string, height)
	copy(lines, strings.Split(text, "\n"))
	for i, line := range lines {
		if line == s.lines[i] {
			continue
		}
		shown := runewidth.Truncate(line, width, "…")
		if alarming.MatchString(line) {
			shown = "\x1b[31m" + shown + "\x1b[0m"
		}
		fmt.Fprintf(&out, "\x1b[%d;1H\x1b[K%s", i+1, shown)
	}
	s.lines = lines
	return out.String()
}

// silent stands for the state of a program that does not answer.
const silent = "NO ANSWER"

// silentTable shows the last report of a program that no longer answers.
func silentTable(latest admin.Report) string {
	latest.State = silent
	return topTable(admin.Report{}, latest)
}

// topTable gives rates only if the previous report is of the same run.
func topTable(previous, report admin.Report) string {
	var text strings.Builder
	name := drawing.OneLine(report.Name)
	if report.State == silent {
		fmt.Fprintf(&text, "%s: %s since %s. What follows is from then.\n\n", name, silent, report.Time.Local().Format(time.DateTime))
	} else {
		fmt.Fprintf(&text, "%s: %s, %s in flight\n\n", name, report.State, humanize.IBytes(uint64(report.MemoryBytes)))
	}
	earlier := map[string]telemetry.ComponentStatus{}
	if previous.Started.Equal(report.Started) {
		for _, c := range previous.Components {
			earlier[c.Name] = c
		}
	}
	seconds := max(report.Time.Sub(previous.Time).Seconds(), 0.001)
	rate := func(rise int64) string { return humanize.Comma(int64(float64(max(rise, 0)) / seconds)) }

	report.Components = admin.InOrder(report.Components)
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "COMPONENT\tIN/S\tOUT/S\tSENT\tFILTERED\tDROPPED\tDEAD\tSTATE")
	for _, c := range report.Components {
		in, out, state := "?", "?", stateOf(c)
		if before, isKnown := earlier[c.Name]; isKnown {
			in, out = rate(c.Received-before.Received), rate(c.Sent-before.Sent)
		}
		if report.State == silent {
			state = "unknown"
		}
		writeRow(table, c.Name, in, out, humanize.Comma(c.Sent), humanize.Comma(c.Filtered), humanize.Comma(c.Dropped), humanize.Comma(c.DeadLetters), state)
	}
	_ = table.Flush() // it writes to memory
	for _, reason := range report.DeadLetters[:min(len(report.DeadLetters), 5)] {
		fmt.Fprintf(&text, "\n%s dead at %s: %s", humanize.Comma(reason.Count), drawing.OneLine(reason.Component), drawing.OneLine(reason.Reason))
	}
	text.WriteString("\n")
	writeRules(&text, report)
	return text.String()
}

// writeSection writes a table after a blank line, unless it has no rows.
func writeSection(text *strings.Builder, heading string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	table := tabwriter.NewWriter(text, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\n%s\n", heading)
	for _, row := range rows {
		writeRow(table, row...)
	}
	_ = table.Flush() // it writes to memory
}

func writeRules(text *strings.Builder, report admin.Report) {
	var rows [][]string
	for _, c := range report.Components {
		for _, rule := range c.Rules {
			rows = append(rows, []string{c.Name, rule.Rule, humanize.Comma(rule.Matches), humanize.Comma(rule.Files), outcomeOf(rule), cmp.Or(rule.Condition, "otherwise")})
		}
	}
	writeSection(text, "SOURCE\tRULE\tRECORDS\tFILES UNREAD\tTHEN\tIF", rows)
}

func outcomeOf(rule telemetry.RuleStatus) string {
	switch {
	case rule.Discards:
		return "discard"
	case rule.SourceType != "":
		return "tag as " + rule.SourceType
	}
	return "keep as it is"
}

// writeRow keeps each cell from breaking the table, or moving the terminal's cursor.
func writeRow(table *tabwriter.Writer, cells ...string) {
	for i, cell := range cells {
		cells[i] = drawing.OneLine(cell)
	}
	fmt.Fprintln(table, strings.Join(cells, "\t"))
}

func stateOf(c telemetry.ComponentStatus) string {
	switch {
	case c.Stalled:
		return "STALLED " + drawing.OneLine(c.Error)
	case c.Error != "":
		return "FAILING " + drawing.OneLine(c.Error)
	case len(c.Warnings) > 0:
		return "WARNING " + strings.Join(c.Warnings, "; ")
	case c.Blocking || c.Reading && c.Blocked:
		return "held up"
	}
	return "ok"
}
