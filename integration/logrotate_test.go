//go:build integration

package integration_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

// logrotateModes has the directives of each mode. A date format with seconds lets a test rotate more than once a day.
var logrotateModes = map[string]string{
	"create":                    "create",
	"nocreate":                  "nocreate",
	"compress":                  "create; compress",
	"delaycompress":             "create; compress; delaycompress",
	"zstd":                      "create; compress; compresscmd /usr/bin/zstd; compressext .zst",
	"olddir":                    "create; compress; olddir old; createolddir",
	"olddir beside":             "create; compress; delaycompress; olddir ../old; createolddir",
	"extension":                 "create; compress; delaycompress; extension .log",
	"dateext":                   "create; compress; dateext; dateformat -%Y%m%d-%s",
	"copy":                      "copy; compress",
	"copytruncate":              "copytruncate",
	"copytruncate and compress": "copytruncate; compress",
	"renamecopy":                "renamecopy; create; olddir old; createolddir",
}

// logWriter appends numbered lines to a log all the time, opening it anew for each burst.
type logWriter struct {
	// paused is held while it writes.
	paused  sync.Mutex
	written int
	// lock is held during a burst too, for logrotate to see.
	lock *flock.Flock
}

func (w *logWriter) burst(path string) error {
	w.paused.Lock()
	defer w.paused.Unlock()
	err := w.lock.Lock()
	if err != nil {
		return err
	}
	defer w.lock.Close()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.WriteString(Text(Events(w.written, w.written+20)))
	w.written += 20
	return err
}

// start gives the function that stops the writer.
func (w *logWriter) start(t *testing.T, path string) (stop func()) {
	stopped := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		for {
			err := w.burst(path)
			if err != nil {
				t.Error(err)
				return
			}
			select {
			case <-stopped:
				return
			case <-time.After(10 * time.Millisecond):
			}
		}
	})
	return sync.OnceFunc(func() {
		close(stopped)
		running.Wait()
	})
}

func TestLogrotateLosesNothing(t *testing.T) {
	for _, pattern := range []string{"logs/app.log", "logs/app*"} {
		built := Build(t, fmt.Sprintf(`sources: in: {driver: "file", path: %q, watch: "50ms"}
pipelines: a: [{from: "in"}, {to: "out"}]
sinks: out: {driver: "file", path: "out"}`, pattern))
		for mode, directives := range logrotateModes {
			t.Run(filepath.Base(pattern)+" "+mode, func(t *testing.T) {
				t.Parallel()
				rotateUnderLoad(t, built.Fresh(t), directives)
			})
		}
	}
}

// rotateUnderLoad rotates while the program runs and while it is stopped, which repeats nothing, and then around kills.
func rotateUnderLoad(t *testing.T, p *Program, directives string) {
	p.Append("logs/app.log", "")
	// Waiting for the writer's lock lets a burst that has already opened the file end before the file is compressed.
	p.Append("logrotate.conf", fmt.Sprintf("%s {\nrotate 50\nmissingok\n%s\npostrotate\nflock %s true\nendscript\n}\n",
		p.Path("logs/app.log"), strings.ReplaceAll(directives, "; ", "\n"), p.Path("writing")))
	writer := &logWriter{lock: flock.New(p.Path("writing"))}
	rotate := func() {
		if strings.Contains(directives, "dateext") {
			time.Sleep(time.Second)
		}
		// In this mode, logrotate itself loses what is written in the middle of a rotation.
		if strings.Contains(directives, "copytruncate") {
			writer.paused.Lock()
			defer writer.paused.Unlock()
		}
		tool(t, p.Dir, "", "/usr/sbin/logrotate", "--force", "--state", "logrotate.state", "logrotate.conf")
	}
	random := rand.New(rand.NewPCG(1, uint64(len(directives))))
	pause := func() { time.Sleep(time.Duration(20+random.IntN(200)) * time.Millisecond) }

	run := p.Start()
	stopWriter := writer.start(t, p.Path("logs/app.log"))
	defer stopWriter()
	p.AwaitLines("out", 1)
	for range 2 {
		rotate()
		pause()
		rotate()
		rotate()
		pause()
		run.Stop()
		expectNoLoss(t, run)
		rotate()
		pause()
		rotate()
		run = p.Start()
		pause()
	}
	stopWriter()
	awaitAll(t, p, writer.written)
	run.Stop()
	expectNoLoss(t, run)
	EqualUnordered(t, p.Lines("out"), Events(0, writer.written))

	stopWriter = writer.start(t, p.Path("logs/app.log"))
	defer stopWriter()
	for range 3 {
		run = p.Start()
		rotate()
		pause()
		run.Kill()
		expectNoLoss(t, run)
		rotate()
	}
	stopWriter()
	run = p.Start()
	awaitAll(t, p, writer.written)
	run.Stop()
	expectNoLoss(t, run)
}

func expectNoLoss(t *testing.T, run *Process) {
	t.Helper()
	if strings.Contains(run.Log(), "lost_") {
		t.Fatal("the program reports a loss")
	}
}

// awaitAll waits for every line. A kill can cut one, which is then written again whole.
func awaitAll(t *testing.T, p *Program, count int) {
	t.Helper()
	Await(t, strconv.Itoa(count)+" distinct lines", func() bool {
		time.Sleep(50 * time.Millisecond)
		whole := slices.DeleteFunc(p.Lines("out"), func(line string) bool { return !strings.HasSuffix(line, "}") })
		return len(Distinct(whole)) == count
	})
}
