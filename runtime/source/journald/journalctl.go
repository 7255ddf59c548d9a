package journald

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os/exec"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/runtime/telemetry"
)

// journalctl runs that program on one journal.
type journalctl struct {
	program, directory string
	component          *telemetry.Component
}

// newest gives the cursor of the journal's last entry, or "" if it has none.
func (j journalctl) newest(ctx context.Context) (last cursor, err error) {
	err = j.run(ctx, []string{"--lines=1"}, func(output io.Reader) error {
		var e entry
		err := newExportReader(output, 0).next(&e)
		last = e.cursor
		return err
	})
	return last, err
}

// follow gives read the entries from a cursor's own on. It returns only with an error.
//
// It avoids journalctl's --after-cursor, which before systemd 255 skips an entry if the cursor's is gone, and
// --unit, with which a cursor would not move while the units are quiet. Since systemd 250, --follow leaves out
// earlier boots: some releases need --merge to undo that, and others a --boot=all that comes after it.
func (j journalctl) follow(ctx context.Context, from cursor, read func(io.Reader) error) error {
	flags := []string{"--follow", "--boot=all", "--no-tail"}
	if from != "" {
		flags = append(flags, "--cursor="+string(from))
	}
	err := j.run(ctx, flags, read)
	if err == nil {
		return errors.New("journalctl has ended")
	}
	return err
}

func (j journalctl) run(ctx context.Context, flags []string, read func(io.Reader) error) error {
	flags = append(flags, "--merge", "--output=export", "--all", "--no-pager")
	if j.directory != "" {
		flags = append(flags, "--directory="+j.directory)
	}
	ctx, kill := context.WithCancel(ctx)
	defer kill()
	said := &complaints{component: j.component}
	command := exec.CommandContext(ctx, j.program, flags...)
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
	readErr := read(output)
	if errors.Is(readErr, io.EOF) {
		readErr = nil
	}
	if readErr != nil {
		kill()
	}
	err = errors.Join(readErr, command.Wait())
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
