package main

import (
	"cmp"
	"fmt"
	"strings"
)

// workload is a spec and its surroundings. By default it copies a file to the file out.ndjson.
type workload struct {
	name string
	shape
	// These are parts of the spec, in CUE. steps ends with a comma, and more holds whole declarations.
	imports, source, steps, sink, more string
	// sigmaRules is how many rules are written to the file sigmaFile, beside the spec.
	sigmaRules int
	// want gives how many events must be delivered. If it is nil, all must be.
	want func(*dataset) int
	// stage, if not nil, sets up the servers, senders or extra files that a run needs.
	stage stager
	// env has extra environment variables for pipec's program.
	env []string
	// peerConfig is the name, without extension, of the files in peers/ that do the same job.
	peerConfig string
	// floor is copyWorkload, a key of floors, or empty for none.
	floor string
}

// spec gives the workload's spec as CUE text.
func (w workload) spec() string {
	const layout = `sources: in: {%s}
pipelines: main: [{from: "in"}, %s {to: "out"}]
sinks: out: {%s}
%s
`
	source := cmp.Or(w.source, fileSource)
	if w.format != "" {
		source += fmt.Sprintf(", format: %q", w.format)
	}
	sink := cmp.Or(w.sink, fileSink)
	return w.imports + fmt.Sprintf(layout, source, w.steps, sink, w.more)
}

// severe wants the events that pass the step filter.
func severe(d *dataset) int { return d.severe }

// atMost wants count events, or all of them if the dataset has fewer.
func atMost(count int) func(*dataset) int {
	return func(d *dataset) int { return min(count, d.total()) }
}

// repeated joins count copies of a format, each filled in with its index.
func repeated(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}
