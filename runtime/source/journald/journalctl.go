package journald

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/runtime/telemetry"
)

// journalctl runs systemd's program of that name.
type journalctl struct {
	program   string
	component *telemetry.Component
}

// read calls take with the entries of some files of one series, starting with the cursor's entry.
//
// It does not use journalctl's --unit, with which the position would not move while the units are quiet.
func (j journalctl) read(ctx context.Context, files []*os.File, from cursor, take func(io.Reader) error) error {
	return j.run(ctx, files, "--cursor="+string(from), take)
}

// refusal gives why journalctl does not open a file. It is nil if it does, or if it could not be asked.
func (j journalctl) refusal(ctx context.Context, file *os.File) error {
	err := j.run(ctx, []*os.File{file}, "--lines=0", func(output io.Reader) error {
		_, err := io.Copy(io.Discard, output)
		return cmp.Or(err, io.EOF)
	})
	var exit *exec.ExitError
	if errors.As(err, &exit) && exit.Exited() {
		return err
	}
	return nil
}

// run hands the files over already open, so that a rotation cannot swap them. read gives io.EOF at the end of the
// output, or nil if it wants no more.
func (j journalctl) run(ctx context.Context, files []*os.File, selection string, read func(io.Reader) error) error {
	flags := []string{selection, "--output=export", "--all", "--no-pager"}
	const firstExtraFile = 3
	for i := range files {
		flags = append(flags, fmt.Sprintf("--file=/proc/self/fd/%d", firstExtraFile+i))
	}
	ctx, kill := context.WithCancel(ctx)
	defer kill()
	said := &complaints{component: j.component}
	command := exec.CommandContext(ctx, j.program, flags...)
	command.ExtraFiles = files
	command.Stderr = said
	command.WaitDelay = time.Second
	output, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	err = command.Start()
	if err != nil {
		return err
	}
	err = read(output)
	if errors.Is(err, io.EOF) {
		err = command.Wait()
	} else {
		kill()
		_ = command.Wait() // it tells only of the kill
	}
	if err != nil {
		return fmt.Errorf("journalctl: %w %s", err, said.last)
	}
	return nil
}

// complaints is journalctl's stderr, where it tells of files that are damaged or that it may not read.
type complaints struct {
	component *telemetry.Component
	last      string
}

func (c *complaints) Write(text []byte) (int, error) {
	const longest = 1024
	c.last = strings.Join(strings.Fields(string(text[:min(len(text), longest)])), " ")
	c.component.Warn("journalctl_warnings", 1, "journalctl warns", slog.String("warning", c.last))
	return len(text), nil
}
