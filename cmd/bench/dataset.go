package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

type size int

const (
	usual size = iota
	small
	large
)

// usualBytes is about the length of an event of the usual size.
const usualBytes = 570

// A trickle is single events, with a pause after each.
const (
	trickleEvents = 1000
	tricklePause  = time.Millisecond
)

// shape is how events are written. Its zero value is one file of compact JSON.
type shape struct {
	format                                   string
	text                                     textLog
	size                                     size
	isShuffled, isSpaced, isNonASCII, isGzip bool
	isTrickle                                bool
	files                                    int
	// fixture names the ready-made parser whose fixture is the input, in place of generated events.
	fixture string
}

// dataset is generated input, with the counts that outputs are checked against.
type dataset struct {
	shape
	lines                              []string
	folder, path                       string
	bytes, alerts, severe, connections int
}

func (d *dataset) total() int { return len(d.lines) }

func generate(s shape, o options) (*dataset, error) {
	d, count := &dataset{shape: s, folder: filepath.Join(o.folder, "in")}, o.events
	switch {
	case s.fixture != "":
		d.repeatFixture(count * usualBytes)
		count = 0
	case s.isTrickle:
		count = min(count, trickleEvents)
	case s.text == accessText || s.text == containerText:
		count *= 3
	case s.size == large:
		count /= 30
	case s.size == small || headers[s.format] != "" || s.format == "vpc_flow" || s.format == "syslog":
		count *= 5
	}
	random, connections := rand.New(rand.NewPCG(o.seed, 0)), map[string]bool{}
	for i := range count {
		e := newEvent(random, i)
		d.lines = append(d.lines, e.line(s))
		d.bytes += len(d.lines[i]) + 1
		connections[fmt.Sprint(e.source, " ", e.target, " ", e.port)] = true
		if e.kind == "alert" {
			d.alerts++
			if e.urgency <= 2 {
				d.severe++
			}
		}
	}
	d.connections = len(connections)
	d.path = filepath.Join(d.folder, map[bool]string{false: "0", true: "*"}[s.files > 1])
	err := errors.Join(os.RemoveAll(d.folder), os.Mkdir(d.folder, 0o700))
	for i, content := range d.parts(cmp.Or(s.files, 1), s.isGzip) {
		err = errors.Join(err, os.WriteFile(filepath.Join(d.folder, fmt.Sprint(i)), content, 0o600))
	}
	return d, err
}

// parts gives the contents of about this many files.
func (d *dataset) parts(count int, compress bool) (contents [][]byte) {
	for lines := range slices.Chunk(d.lines, max(1, len(d.lines)/count)) {
		content := []byte(headers[d.format] + strings.Join(lines, "\n") + "\n")
		if d.format == "cloudtrail" {
			content = []byte(`{"Records":[` + strings.Join(lines, ",") + "]}")
		}
		if d.format == "cloudwatch" {
			content = subscriptionRecords(lines)
		}
		if compress {
			var packed bytes.Buffer
			writer := gzip.NewWriter(&packed)
			_, _ = writer.Write(content) // it is in memory
			_ = writer.Close()
			content = packed.Bytes()
		}
		contents = append(contents, content)
	}
	return contents
}
