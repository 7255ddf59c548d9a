package program

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/term"

	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

// screen writes to stderr, and erases the progress bar first if one is shown. Any text without a line end counts as a
// bar.
type screen struct {
	mu     sync.Mutex
	hasBar bool
}

func (s *screen) Write(text []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.hasBar {
		const eraseLine = "\r\x1b[K"
		fmt.Fprint(os.Stderr, eraseLine)
	}
	s.hasBar = len(text) > 0 && text[len(text)-1] != '\n'
	return os.Stderr.Write(text)
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// showProgress draws a bar for the input whose size is known. It gives the function that ends it with a summary.
func (s *screen) showProgress(g *flow.Graph) (finish func()) {
	start := time.Now()
	done := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		ticks := time.Tick(200 * time.Millisecond)
		// A bar would garble the events of a sink that writes to the same terminal.
		for !g.UsesStdout() || !isTerminal(os.Stdout) {
			select {
			case <-done:
				return
			case <-ticks:
				fmt.Fprint(s, bar(g.Status(), time.Since(start)))
			}
		}
	})
	return func() {
		close(done)
		drawing.Wait()
		fmt.Fprint(s, summary(g.Status(), time.Since(start)))
	}
}

func bar(status telemetry.Status, elapsed time.Duration) string {
	const width = 24
	var read, total int64
	for _, c := range status.Components {
		read += c.Gauges["input_read_bytes"]
		total += c.Gauges["input_bytes"]
	}
	if read == 0 || total == 0 {
		return ""
	}
	part := min(float64(read)/float64(total), 1)
	filled := int(part * width)
	blocks := strings.Repeat("█", filled) + strings.Repeat("░", width-filled)
	speed := float64(read) / elapsed.Seconds()
	left := time.Duration(float64(elapsed) * (1 - part) / part)
	return fmt.Sprintf("%s %s of %s, %s/s, %v left",
		blocks, humanize.Bytes(uint64(read)), humanize.Bytes(uint64(total)), humanize.Bytes(uint64(speed)), left.Round(time.Second))
}

func summary(status telemetry.Status, elapsed time.Duration) string {
	var text strings.Builder
	var in, filtered, dropped, dead int64
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', tabwriter.AlignRight)
	row := func(count int64, what string) { fmt.Fprintf(table, "%s\t  %s\n", humanize.Comma(count), what) }
	for _, c := range status.Components {
		if strings.HasPrefix(c.Name, "sources.") {
			in += c.Received
		}
		filtered += c.Filtered
		dropped += c.Dropped
		dead += c.DeadLetters
	}
	row(in, fmt.Sprint("read in ", elapsed.Round(time.Millisecond)))
	for _, c := range status.Components {
		if name, isSink := strings.CutPrefix(c.Name, "sinks."); isSink {
			row(c.Sent, "sent to "+name)
		}
	}
	row(filtered, "filtered")
	if dropped > 0 {
		row(dropped, "dropped")
	}
	row(dead, "dead letters")
	_ = table.Flush() // it writes to memory
	return text.String()
}
