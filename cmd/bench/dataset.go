package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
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
	// lines has the text of each event.
	lines []string
	// path names the input's file, or is a glob for its files.
	path  string
	bytes int
	// These count the alerts, the severe ones among them, and the distinct triples of source, target and port.
	alerts, severe, connections int
}

func (d *dataset) total() int { return len(d.lines) }

// generate makes the input of a shape, and writes it to the folder "in".
func generate(s shape, o options) (*dataset, error) {
	d := &dataset{shape: s}
	if s.fixture != "" {
		d.repeatFixture(o.events * usualBytes)
	} else {
		d.addEvents(s.eventCount(o.events), o.seed)
	}
	err := d.write(filepath.Join(o.folder, "in"))
	return d, err
}

// eventCount gives how many events of this shape have roughly the bytes of so many usual ones. A trickle is cut short.
func (s shape) eventCount(usualEvents int) int {
	switch {
	case s.isTrickle:
		return min(usualEvents, trickleEvents)
	case s.text == accessText || s.text == containerText:
		return usualEvents * 3
	case s.size == large:
		return usualEvents / 30
	case s.size == small || headers[s.format] != "" || s.format == "vpc_flow" || s.format == "syslog":
		return usualEvents * 5
	}
	return usualEvents
}

func (d *dataset) addEvents(count int, seed uint64) {
	const leastSevere = 2 // as in the step filter
	random := rand.New(rand.NewPCG(seed, 0))
	connections := map[string]bool{}
	for i := range count {
		e := newEvent(random, i)
		d.addLine(e.line(d.shape))
		connections[fmt.Sprint(e.source, " ", e.target, " ", e.port)] = true
		if e.kind == "alert" {
			d.alerts++
			if e.urgency <= leastSevere {
				d.severe++
			}
		}
	}
	d.connections = len(connections)
}

func (d *dataset) addLine(line string) {
	d.lines = append(d.lines, line)
	d.bytes += len(line) + len("\n")
}

// write replaces the contents of a folder by the dataset's files, and sets path.
func (d *dataset) write(folder string) error {
	d.path = filepath.Join(folder, "0")
	if d.files > 1 {
		d.path = filepath.Join(folder, "*")
	}
	err := emptyFolder(folder)
	if err != nil {
		return err
	}
	for i, content := range d.parts(cmp.Or(d.files, 1)) {
		if d.isGzip {
			content = gzipped(content)
		}
		err = os.WriteFile(filepath.Join(folder, fmt.Sprint(i)), content, 0o600)
		if err != nil {
			return err
		}
	}
	return nil
}

// parts splits the dataset into the contents of about this many files.
func (d *dataset) parts(count int) (contents [][]byte) {
	linesPerFile := max(1, len(d.lines)/count)
	for lines := range slices.Chunk(d.lines, linesPerFile) {
		contents = append(contents, fileContent(d.format, lines))
	}
	return contents
}

func fileContent(format string, lines []string) []byte {
	switch format {
	case "cloudtrail":
		return []byte(`{"Records":[` + strings.Join(lines, ",") + "]}")
	case "cloudwatch":
		return subscriptionRecords(lines)
	}
	return []byte(headers[format] + strings.Join(lines, "\n") + "\n")
}

func gzipped(content []byte) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write(content) // writing to memory cannot fail
	_ = writer.Close()
	return packed.Bytes()
}
