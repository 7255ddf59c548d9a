package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/mattn/go-runewidth"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/pipec-dev/pipec/runtime/admin"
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
