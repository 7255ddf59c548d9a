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

// screen is stderr, where a progress bar may be in the way of a log line.
type screen struct {
	mu     sync.Mutex
	hasBar bool
}

func (s *screen) Write(text []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.hasBar {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
	s.hasBar = len(text) > 0 && text[len(text)-1] != '\n'
	return os.Stderr.Write(text)
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// showProgress draws a bar for the input whose size is known. It gives the function that ends it with a summary.
func (s *screen) showProgress(g *flow.Graph) (finish func()) {
	start, done := time.Now(), make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for ticks := time.Tick(200 * time.Millisecond); !g.UsesStdout() || !isTerminal(os.Stdout); {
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
	filled, left := int(part*width), time.Duration(float64(elapsed)*(1-part)/part)
	return fmt.Sprintf("%s%s %s of %s, %s/s, %v left", strings.Repeat("█", filled), strings.Repeat("░", width-filled),
		humanize.Bytes(uint64(read)), humanize.Bytes(uint64(total)), humanize.Bytes(uint64(float64(read)/elapsed.Seconds())), left.Round(time.Second))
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
