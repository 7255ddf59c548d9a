package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/pipec-dev/pipec/internal/standin"
)

// outputFile is where a contender writes by default, in its working directory.
const outputFile = "out.ndjson"

// scene is one run: a program, what feeds it, and what counts its output.
type scene struct {
	*exec.Cmd
	// ctx ends with the run.
	ctx  context.Context
	data *dataset
	// address is a free loopback address, for a program that listens.
	address string
	// want is how many events must be delivered.
	want int
	// feed, if not nil, sends input while the program runs. It ignores errors, since lost events fail the run.
	feed func()
	// delivered counts the events that have arrived so far.
	delivered func() int
	// isEndless says that the program does not exit by itself. It gets SIGTERM once all events have arrived.
	isEndless bool
}

// stager adapts a scene to a workload, before the program starts.
type stager func(*scene) error

// newScene prepares a run in an emptied folder. It counts the lines of the output files as delivered.
func newScene(ctx context.Context, data *dataset, folder string, argv []string) (*scene, error) {
	err := emptyFolder(folder)
	if err != nil {
		return nil, err
	}
	address, err := freeAddress()
	if err != nil {
		return nil, err
	}
	s := &scene{Cmd: exec.CommandContext(ctx, argv[0], argv[1:]...), ctx: ctx, data: data, address: address, want: data.total()}
	s.Dir = folder
	s.Env = []string{"IN=" + data.path, "OUT=" + folder, "LISTEN=" + address, "PORT=" + portOf(address), "TOKEN=bench"}
	out, outErr := s.create(outputFile)
	alerts, alertsErr := s.create("alerts.ndjson")
	lines := 0
	s.delivered = func() int {
		lines += count(out, "\n") + count(alerts, "\n")
		return lines
	}
	return s, errors.Join(outErr, alertsErr)
}

func emptyFolder(folder string) error {
	err := os.RemoveAll(folder)
	if err != nil {
		return err
	}
	return os.Mkdir(folder, 0o700)
}

func freeAddress() (string, error) {
	listener, err := standin.Listen("0")
	if err != nil {
		return "", err
	}
	address := listener.Address()
	return address, listener.Close()
}

// portOf gives the port at the end of an address or a URL.
func portOf(address string) string { return address[strings.LastIndexByte(address, ':')+1:] }

// create makes a file in the program's directory, which stays open until the run ends.
func (s *scene) create(name string) (*os.File, error) {
	file, err := os.Create(filepath.Join(s.Dir, name))
	s.closeAtEnd(file)
	return file, err
}

func (s *scene) closeAtEnd(closer io.Closer) {
	context.AfterFunc(s.ctx, func() { _ = closer.Close() })
}

// count counts a mark in what is left to read, up to the first error. A mark of several bytes could straddle two
// reads, so for such a mark everything is read into memory first.
func count(r io.Reader, mark string) int {
	if len(mark) > 1 {
		all, _ := io.ReadAll(r) // an error shows in the count
		return bytes.Count(all, []byte(mark))
	}
	const readSize = 64 << 10
	block := make([]byte, readSize)
	total := 0
	for {
		n, err := r.Read(block)
		total += bytes.Count(block[:n], []byte(mark))
		if err != nil {
			return total
		}
	}
}

// untilDelivered is the stager of a program that has to be stopped, and needs nothing else.
func untilDelivered(s *scene) error {
	s.isEndless = true
	return nil
}
