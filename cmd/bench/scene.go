package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/pipec-dev/pipec/internal/standin"
	"github.com/pipec-dev/pipec/runtime/unpack"
)

// scene is one run: a program, what feeds it, and what counts its output.
type scene struct {
	*exec.Cmd
	// ctx ends with the run.
	ctx     context.Context
	data    *dataset
	address string
	want    int
	// feed, if not nil, runs beside the program. A failure shows in the count.
	feed      func()
	delivered func() int
	isEndless bool
}

type stager func(*scene) error

func newScene(ctx context.Context, data *dataset, folder string, argv []string) (*scene, error) {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir = folder
	if err := errors.Join(os.RemoveAll(folder), os.Mkdir(folder, 0o700)); err != nil {
		return nil, err
	}
	free, err := standin.Listen("0")
	if err != nil {
		return nil, err
	}
	s := &scene{Cmd: cmd, ctx: ctx, data: data, address: free.Address(), want: data.total()}
	s.Env = []string{"IN=" + data.path, "OUT=" + folder, "LISTEN=" + s.address, "PORT=" + s.address[len("127.0.0.1:"):], "TOKEN=bench"}
	out, outErr := s.create("out.ndjson")
	alerts, alertsErr := s.create("alerts.ndjson")
	lines := 0
	s.delivered = func() int {
		lines += count(out, "\n") + count(alerts, "\n")
		return lines
	}
	return s, errors.Join(free.Close(), outErr, alertsErr)
}

func (s *scene) create(name string) (*os.File, error) {
	file, err := os.Create(filepath.Join(s.Dir, name))
	context.AfterFunc(s.ctx, func() { _ = file.Close() })
	return file, err
}

// count counts a mark in what is left to read. A mark of several bytes needs a reader that ends.
func count(r io.Reader, mark string) int {
	if len(mark) > 1 {
		all, _ := io.ReadAll(r) // an error shows in the count
		return bytes.Count(all, []byte(mark))
	}
	total, block := 0, make([]byte, 64<<10)
	for err := error(nil); err == nil; {
		var n int
		n, err = r.Read(block)
		total += bytes.Count(block[:n], []byte(mark))
	}
	return total
}

func untilDelivered(s *scene) error {
	s.isEndless = true
	return nil
}

func pipes(s *scene) (err error) {
	s.Stdin, err = os.Open(s.data.path)
	if err == nil {
		s.Stdout, err = os.OpenFile(filepath.Join(s.Dir, "out.ndjson"), os.O_WRONLY, 0)
	}
	return err
}

// growingFile writes the input line by line while the program follows it.
func growingFile(s *scene) error {
	file, err := s.create("growing")
	s.Env = append(s.Env, "IN="+file.Name())
	s.feed = func() {
		for _, line := range s.data.lines {
			time.Sleep(tricklePause)
			fmt.Fprintln(file, line)
		}
	}
	return errors.Join(err, untilDelivered(s))
}

func tableOf(rows int) stager {
	return func(s *scene) error {
		return os.WriteFile(filepath.Join(s.Dir, "table.csv"), []byte("id,owner\n"+repeated(rows, "%d,team %[1]d\n")), 0o600)
	}
}

func storeSink(s *scene) error {
	s.delivered = func() (lines int) {
		paths, _ := filepath.Glob(filepath.Join(s.Dir, "store/*/*/*.zst"))
		for _, path := range paths {
			content, _ := os.ReadFile(path) // an error shows in the count
			lines += count(unpack.NewReader(bytes.NewReader(content)), "\n")
		}
		return lines
	}
	return nil
}

func storeSource(s *scene) error {
	folder := filepath.Join(s.Dir, time.Now().UTC().Format("store/date=2006-01-02/hour=15"))
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest))
	err = errors.Join(err, os.MkdirAll(folder, 0o700))
	s.Env = append(s.Env, "IN="+filepath.Join(folder, "*")) // for the floor
	for i, content := range s.data.parts(4, false) {
		err = errors.Join(err, os.WriteFile(filepath.Join(folder, fmt.Sprint(i, ".ndjson.zst")), encoder.EncodeAll(content, nil), 0o600))
	}
	return err
}
