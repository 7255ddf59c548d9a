package main

import (
	"bufio"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/pipec-dev/pipec/internal/standin"
)

// journalWorkloads gives none on a machine that cannot write a journal. The CPU time includes journalctl's.
func journalWorkloads() []workload {
	_, err := exec.LookPath(standin.JournalWriter)
	if err != nil {
		return nil
	}
	return []workload{{name: "journald source", floor: "journalctl", source: `driver: "journald", directory: {env: "JOURNAL"}`, stage: journal}}
}

// journal writes each line as an entry's message, once for all runs.
func journal(s *scene) error {
	folder := filepath.Join(filepath.Dir(s.Dir), "journal")
	s.Env = append(s.Env, "JOURNAL="+folder, "PATH="+os.Getenv("PATH"))
	s.isEndless = true
	err := os.Mkdir(folder, 0o700)
	if errors.Is(err, os.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	const entriesPerWrite = 10_000
	writer := standin.Journal{Folder: folder}
	for lines := range slices.Chunk(s.data.lines, entriesPerWrite) {
		entries := standin.Messages(lines...)
		for i := range entries {
			entries[i] = append(entries[i], "PRIORITY=6", "SYSLOG_IDENTIFIER=sensor", "_SYSTEMD_UNIT=sensor.service", "_HOSTNAME=bench", "_PID=700", "_UID=0")
		}
		err = writer.Write("bench", entries...)
		if err != nil {
			return err
		}
	}
	return nil
}

// exportJournal writes each entry that journalctl prints on one line.
func exportJournal(ctx context.Context) error {
	command := exec.CommandContext(ctx, "journalctl", "--output=export", "--directory="+os.Getenv("JOURNAL"))
	export, pipeErr := command.StdoutPipe()
	out, outErr := appendTo(outputFile)
	err := errors.Join(pipeErr, outErr)
	if err != nil {
		return err
	}
	err = command.Start()
	if err != nil {
		return err
	}
	lines, writer := bufio.NewScanner(export), bufio.NewWriterSize(out, blockSize)
	lines.Buffer(make([]byte, blockSize), blockSize)
	for lines.Scan() {
		_, _ = writer.Write(lines.Bytes()) // Flush gives the error
		if len(lines.Bytes()) == 0 {
			_ = writer.WriteByte('\n')
		}
	}
	// journalctl is waited for before the last entries are written, so that its CPU time counts.
	waitErr := command.Wait()
	flushErr := writer.Flush()
	return errors.Join(lines.Err(), waitErr, flushErr)
}
