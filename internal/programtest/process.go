package programtest

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// patience bounds every wait. It is no assertion on speed.
const (
	// patience bounds every wait. It is long, so that it catches a hang but not a slow machine.
	patience = 90 * time.Second
	// pollInterval is how often Await tests its condition.
	pollInterval = 5 * time.Millisecond
)

// Process is a running program.
type Process struct {
	*exec.Cmd
	stdout, stderr lockedBuffer
	exited         chan struct{}
	t              testing.TB
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}

// Command prepares a run, with the state in the folder "state".
func (p *Program) Command(flags ...string) *Process {
	words := append([]string{p.Binary, "--state-dir", "state"}, flags...)
	if emulatesARM64 {
		words = append([]string{"qemu-aarch64"}, words...)
	}
	r := &Process{Cmd: exec.Command(words[0], words[1:]...), exited: make(chan struct{}), t: p.t}
	r.Dir, r.Stdout, r.Stderr = p.Dir, &r.stdout, &r.stderr
	r.Env = append([]string{"GORACE=halt_on_error=1 atexit_sleep_ms=0", "AWS_EC2_METADATA_DISABLED=true"}, p.Env...)
	return r
}

// Start starts the program, which is killed when the test ends.
func (p *Program) Start(flags ...string) *Process { return p.Command(flags...).Go() }

// StartWithAdmin starts the program, and gives the URL of its admin server once it is ready.
func (p *Program) StartWithAdmin(flags ...string) (run *Process, base string) {
	address := FreeAddress(p.t)
	run = p.Start(append(flags, "--admin", address)...)
	base = "http://" + address
	Await(p.t, "the program to be ready", func() bool {
		response, err := http.Get(base + "/readyz")
		if err != nil {
			return false
		}
		err = response.Body.Close()
		return err == nil && response.StatusCode == http.StatusOK
	})
	return run, base
}

// Run runs the program on an input, to its end.
func (p *Program) Run(stdin io.Reader, flags ...string) *Process {
	r := p.Command(flags...)
	r.Stdin = stdin
	r.Go()
	r.Exit()
	return r
}

// Go starts a prepared run.
func (r *Process) Go() *Process {
	r.t.Helper()
	r.WaitDelay = time.Second
	Must(r.t, r.Start())
	go func() {
		_ = r.Wait() // Exit gives the status
		close(r.exited)
	}()
	r.t.Cleanup(func() {
		r.Kill()
		if r.t.Failed() || strings.Contains(r.Log(), "DATA RACE") {
			r.t.Errorf("the program's log:\n%.4000s", r.Log())
		}
	})
	return r
}

// Exit waits for the program's exit status.
func (r *Process) Exit() int {
	r.t.Helper()
	select {
	case <-r.exited:
	case <-time.After(patience):
		r.Signal(syscall.SIGQUIT)
		<-r.exited
		r.t.Fatalf("the program hangs:\n%s", r.Log())
	}
	return r.ProcessState.ExitCode()
}

// HasExited reports whether the program has ended.
func (r *Process) HasExited() bool {
	select {
	case <-r.exited:
		return true
	default:
		return false
	}
}

// Expect requires an exit status, and phrases in the log.
func (r *Process) Expect(status int, phrases ...string) {
	r.t.Helper()
	got := r.Exit()
	if got != status {
		r.t.Fatalf("exit status %d, want %d", got, status)
	}
	for _, phrase := range phrases {
		if !strings.Contains(r.Log(), phrase) {
			r.t.Fatalf("the log lacks %q", phrase)
		}
	}
}

// Signal sends a signal, unless the program has ended.
func (r *Process) Signal(signal os.Signal) *Process {
	_ = r.Process.Signal(signal)
	return r
}

// Stop sends SIGTERM, and requires the program to drain and exit with status 0.
func (r *Process) Stop() {
	r.t.Helper()
	r.Signal(syscall.SIGTERM)
	r.Expect(0)
}

// Kill ends the program at once.
func (r *Process) Kill() {
	r.Signal(syscall.SIGKILL)
	<-r.exited
}

// Log gives stderr so far.
func (r *Process) Log() string { return r.stderr.String() }

// Lines gives stdout so far.
func (r *Process) Lines() []string { return Lines(r.stdout.String()) }

// AwaitLog waits for a phrase in the log.
func (r *Process) AwaitLog(phrase string) {
	r.t.Helper()
	Await(r.t, "the log to say "+phrase, func() bool { return strings.Contains(r.Log(), phrase) })
}

// Await waits until a condition holds.
func Await(t testing.TB, what string, holds func() bool) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for !holds() {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for ", what)
		}
		time.Sleep(pollInterval)
	}
}
