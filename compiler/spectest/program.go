package spectest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/standin"
	"github.com/pipec-dev/pipec/compiler/trace"
	"github.com/pipec-dev/pipec/compiler/types"
	"github.com/pipec-dev/pipec/runtime/trial"
)

// program is a compiled trial of a spec.
type program struct {
	spec   *model.Spec
	binary string
	// probes is nil unless the program traces its events.
	probes *trace.Probes
}

// outcome is what a program has done with a test's input.
type outcome struct {
	// sent has what each sink would send, by its name.
	sent    map[string][]trial.Output
	letters []letter
	notes   []trial.Note
}

// letter is the part of a dead letter that a test needs.
type letter struct {
	Component, Reason, Raw string
	// Count is 0 in a letter for one record.
	Count int
	// IsWithheld says that the letter only stands for one in the state folder.
	IsWithheld bool `json:"raw_withheld"`
	// Origin has the ID of the event's last trial.Note as its Offset, if the program traces its events.
	Origin struct{ Offset int64 }
}

// testFault is an error that fails one test, and does not keep others from running.
type testFault struct{ error }

func (p program) run(ctx context.Context, test *model.Test) (*outcome, error) {
	c, err := caseOf(p.spec, test)
	if err != nil {
		return nil, testFault{err}
	}
	c.Traces = p.probes != nil
	result, err := standin.Program{Spec: p.spec, Binary: p.binary, Secrets: test.Secrets}.Run(ctx, c)
	if err != nil {
		return nil, err
	}
	if result.Failure != nil {
		return nil, testFault{fmt.Errorf("the program failed: %s", bytes.TrimSpace(result.Log))}
	}
	return p.readOutcome(result)
}

// readOutcome groups a program's outputs by sink, and collects the dead letters from its state folder and their sink.
func (p program) readOutcome(result *standin.Result) (*outcome, error) {
	notes, outputs, err := result.Parse()
	if err != nil {
		return nil, err
	}
	got := &outcome{sent: map[string][]trial.Output{}, notes: notes}
	letters := slices.Collect(bytes.Lines(result.Letters))
	for _, sent := range outputs {
		got.sent[sent.Sink] = append(got.sent[sent.Sink], sent)
		if p.spec.DeadLetters != nil && sent.Sink == p.spec.DeadLetters.Value {
			letters = append(letters, []byte(received(sent)))
		}
	}
	for _, text := range letters {
		var l letter
		_ = json.Unmarshal(text, &l) // a pipeline may send anything to the same sink
		if l.Component != "" && !l.IsWithheld {
			got.letters = append(got.letters, l)
		}
	}
	return got, nil
}

// sentFor gives what a sink has sent, in the form that an expectation has.
func (o *outcome) sentFor(expectation model.Expectation) []trial.Output {
	sent := o.sent[expectation.Sink.Value]
	if !expectation.HasKeys {
		return sent
	}
	var records []trial.Output
	for _, output := range sent {
		record := []byte{'{'}
		for _, key := range slices.Sorted(maps.Keys(output.Keys)) {
			record = fmt.Appendf(record, "%s:%s,", types.Quote(key), output.Keys[key])
		}
		record = fmt.Appendf(record, `"body":%s}`, output.Event)
		records = append(records, trial.Output{Sink: output.Sink, Event: record})
	}
	return records
}

// received gives the event as it came to the sink.
func received(sent trial.Output) string { return cmp.Or(string(sent.Received), string(sent.Event)) }
