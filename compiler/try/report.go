package try

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/standin"
	"github.com/pipec-dev/pipec/compiler/trace"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/trial"
)

// Report is what has become of a sample.
type Report struct {
	// Warnings are the warnings that the program logged.
	Warnings []string

	// records are in the order of their lines. Summaries come last.
	records  []*record
	results  map[*trace.Visit]*results
	sinks    []string
	isTraced bool
}

// record is one record of the sample, or a summary.
type record struct {
	line      int64
	raw       string
	isSummary bool
	// start is nil if the record could not be decoded, and for a summary that is not traced.
	start *trace.Visit
	// results has all the outputs and dead letters that the record has led to.
	results
}

// results are outputs and dead letters.
type results struct {
	outputs []trial.Output
	letters []letter
}

func (r *results) isEmpty() bool { return len(r.outputs)+len(r.letters) == 0 }

func (r *results) add(more results) {
	r.outputs = append(r.outputs, more.outputs...)
	r.letters = append(r.letters, more.letters...)
}

// letter is a dead letter.
type letter struct {
	Component, Reason, Raw string
	RawBase64              []byte `json:"raw_base64"`
	Origin                 struct{ Line int64 }

	json string
}

// report puts together what a program has printed.
func (a *Attempt) report(result *standin.Result) (*Report, error) {
	r := &Report{results: map[*trace.Visit]*results{}, isTraced: a.isTraced}
	for _, sink := range a.spec.Sinks {
		r.sinks = append(r.sinks, sink.Name)
	}
	notes, outputs, err := result.Parse()
	if err != nil {
		return nil, err
	}
	traced := a.probes.Follow(notes)
	byStart := map[*trace.Visit]*record{}
	for _, start := range traced.Starts {
		byStart[start] = r.addRecord(start)
	}

	// Sinks run side by side, so only this makes their order the same in every run.
	slices.SortStableFunc(outputs, func(a, b trial.Output) int { return slices.Index(r.sinks, a.Sink) - slices.Index(r.sinks, b.Sink) })
	for _, output := range outputs {
		came, err := resultsOf(output)
		if err != nil {
			return nil, err
		}
		visit := traced.At(output.After)
		if visit == nil {
			r.records = append(r.records, unrouted(came))
			continue
		}
		r.resultsAt(visit).add(came)
		byStart[visit.Start()].add(came)
	}
	slices.SortStableFunc(r.records, compareRecords)
	return r, nil
}

// resultsOf tells a dead letter from an event.
func resultsOf(output trial.Output) (results, error) {
	if output.Sink != letterSink {
		return results{outputs: []trial.Output{output}}, nil
	}
	var l letter
	err := json.Unmarshal(output.Event, &l)
	// In a trial, the offset holds the ID of a trial.Note, which would only mislead the user.
	whole := string(output.Event)
	origin := withMember(lex.Member(whole, "origin"), "offset", "")
	l.json = withMember(whole, "origin", origin)
	return results{letters: []letter{l}}, err
}

// unrouted gives a record for results that belong to no traced record: input that could not be decoded, or a summary.
func unrouted(came results) *record {
	if len(came.letters) == 0 || !strings.HasPrefix(came.letters[0].Component, "sources.") {
		return &record{isSummary: true, results: came}
	}
	l := came.letters[0]
	return &record{line: l.Origin.Line, raw: l.Raw + string(l.RawBase64), results: came}
}

func (r *Report) addRecord(start *trace.Visit) *record {
	added := &record{start: start, isSummary: start.Arrival == nil}
	if !added.isSummary {
		added.line = start.Arrival.Line
		added.raw = start.Arrival.Raw
	}
	r.records = append(r.records, added)
	return added
}

func (r *Report) resultsAt(visit *trace.Visit) *results {
	if r.results[visit] == nil {
		r.results[visit] = new(results)
	}
	return r.results[visit]
}

// lossAt says why a traced event has gone no further than a step, or is empty.
func (r *Report) lossAt(visit *trace.Visit) string {
	if !r.resultsAt(visit).isEmpty() {
		return ""
	}
	return visit.Loss()
}

func compareRecords(a, b *record) int {
	switch {
	case a.isSummary == b.isSummary:
		return cmp.Compare(a.line, b.line)
	case a.isSummary:
		return 1
	}
	return -1
}

// withMember gives a JSON object in which an existing key has another value. An empty value removes the key.
func withMember(object, name, value string) string {
	var members []string
	for key, member := range lex.Members(object) {
		if lex.KeyText(key) == name {
			member = value
		}
		if member != "" {
			members = append(members, key+":"+member)
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

// Summary counts the records, and what has become of them, in one line.
func (r *Report) Summary() string {
	var read, letters, silent int
	sent := map[string]int{}
	for _, each := range r.records {
		for _, output := range each.outputs {
			sent[output.Sink]++
		}
		letters += len(each.letters)
		switch {
		case each.isSummary:
		case each.start == nil:
			read++
		case each.line == 0 && each.start.Arrival.IsDiscarded:
			return "the routing discards the whole sample, at " + each.start.Where()
		case each.isEmpty():
			read++
			silent++
		default:
			read++
		}
	}
	var parts []string
	for _, sink := range r.sinks {
		if sent[sink] > 0 {
			parts = append(parts, fmt.Sprintf("%d sent to %s", sent[sink], sink))
		}
	}
	parts = append(parts, standin.Counted(letters, "dead letter"))
	if silent > 0 && r.isTraced {
		parts = append(parts, fmt.Sprintf("%d with no output", silent))
	} else if silent > 0 {
		parts = append(parts, fmt.Sprintf("%d with no output (--trace says why)", silent))
	}
	return standin.Counted(read, "record") + ": " + strings.Join(parts, ", ")
}
