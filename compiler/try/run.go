package try

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/emit"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/standin"
	"github.com/pipec-dev/pipec/compiler/trace"
	"github.com/pipec-dev/pipec/runtime/trial"
)

// Attempt is a spec and a sample that are ready to run.
type Attempt struct {
	// Source is the Go source of the program to build.
	Source []byte
	// Guess says which format the sample was taken for. It is empty if nothing had to be guessed.
	Guess string

	spec     *model.Spec
	probes   *trace.Probes
	sample   *trial.Sample
	isTraced bool
}

// Prepare changes a checked spec for a sample. Without a trace, its steps compile to the code that a build gives.
func Prepare(spec *model.Spec, sample Sample, isTraced bool) (*Attempt, error) {
	handed, guess, err := sample.forSource(spec)
	if err != nil {
		return nil, err
	}
	collectLetters(spec)
	probes := trace.None(spec)
	if isTraced {
		probes = trace.Instrument(spec)
	}
	source, err := emit.Trial(spec)
	return &Attempt{Source: source, Guess: guess, spec: spec, probes: probes, sample: handed, isTraced: isTraced}, err
}

// letterSink is the name of the sink that collectLetters adds.
const letterSink = "(dead letters)"

// collectLetters sends each dead letter, with its record, to an added sink. The file in the state folder would not do:
// it puts many short letters on one line, which no longer says where each came from.
func collectLetters(spec *model.Spec) {
	sink := &model.Sink{Driver: &model.Driver{Name: "stdout", Package: "sink/stdout"}}
	sink.Name = letterSink
	spec.Sinks = append(spec.Sinks, sink)
	spec.DeadLetters = &model.Text{Value: letterSink}
	spec.SendsRawLetters = true
}

// maxPrinted bounds what a program may print, since all of it is held to put it in order.
const maxPrinted = 128 << 20

var errLongAnswer = errors.New("the answer has more than 128 MiB: try a part of the sample, as from head -n 1000")

// Run runs the program that was built from Source.
func (a *Attempt) Run(ctx context.Context, binary string) (*Report, error) {
	program := standin.Program{Spec: a.spec, Binary: binary, Flags: []string{"--log-format", "json"}, MaxPrinted: maxPrinted}
	result, err := program.Run(ctx, trial.Case{Sample: a.sample, Traces: true})
	if errors.Is(err, standin.ErrLongAnswer) {
		return nil, errLongAnswer
	}
	if err != nil {
		return nil, err
	}
	if result.Failure != nil {
		return nil, fmt.Errorf("the program failed (%w):\n%s", result.Failure, strings.Join(complaints(result.Log), "\n"))
	}
	report, err := a.report(result)
	if err != nil {
		return nil, fmt.Errorf("cannot read the program's answer: %w", err)
	}
	report.Warnings = complaints(result.Log)
	return report, nil
}

// complaints gives the warnings and errors in a program's log, without those of dead letters, which are shown anyway.
func complaints(log []byte) (found []string) {
	for line := range bytes.Lines(log) {
		var entry struct{ Level, Msg, At, Error string }
		err := json.Unmarshal(line, &entry)
		switch {
		case err != nil: // such as a panic
			found = append(found, string(bytes.TrimRight(line, "\n")))
		case entry.Level == "INFO", entry.Msg == "first dead letter", entry.Msg == "some events became dead letters":
		default:
			parts := slices.DeleteFunc([]string{entry.At, entry.Msg, entry.Error}, func(part string) bool { return part == "" })
			found = append(found, strings.Join(parts, ": "))
		}
	}
	return found
}
