package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/pipec-dev/pipec/runtime/unpack"
)

// pipes connects stdin to the input, and stdout to the output file.
func pipes(s *scene) error {
	in, err := os.Open(s.data.path)
	if err != nil {
		return err
	}
	s.closeAtEnd(in)
	out, err := os.OpenFile(filepath.Join(s.Dir, outputFile), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	s.closeAtEnd(out)
	s.Stdin = in
	s.Stdout = out
	return nil
}

// growingFile writes the input line by line while the program follows it.
func growingFile(s *scene) error {
	file, err := s.create("growing")
	if err != nil {
		return err
	}
	s.Env = append(s.Env, "IN="+file.Name())
	s.isEndless = true
	s.feed = func() {
		for _, line := range s.data.lines {
			time.Sleep(tricklePause)
			fmt.Fprintln(file, line)
		}
	}
	return nil
}

// tableOf writes a lookup table with this many rows.
func tableOf(rows int) stager {
	return func(s *scene) error {
		text := "id,owner\n" + repeated(rows, "%d,team %[1]d\n")
		return os.WriteFile(filepath.Join(s.Dir, "table.csv"), []byte(text), 0o600)
	}
}

// storeSink counts the lines in the store's compressed files.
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

// storeSource writes the input as a store's files for the present hour.
func storeSource(s *scene) error {
	const files = 4
	folder := filepath.Join(s.Dir, time.Now().UTC().Format("store/date=2006-01-02/hour=15"))
	err := os.MkdirAll(folder, 0o700)
	if err != nil {
		return err
	}
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest))
	if err != nil {
		return err
	}
	s.Env = append(s.Env, "IN="+filepath.Join(folder, "*")) // for the floor
	for i, content := range s.data.parts(files) {
		path := filepath.Join(folder, fmt.Sprint(i, ".ndjson.zst"))
		err = os.WriteFile(path, encoder.EncodeAll(content, nil), 0o600)
		if err != nil {
			return err
		}
	}
	return nil
}
