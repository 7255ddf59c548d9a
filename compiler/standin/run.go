// Package standin has what `pipec test` and `pipec try` share. It runs the program that emit.Trial gives and reads its
// output, and it supplies the $meta fields that the real drivers would give an input.
package standin

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/pipec-dev/pipec/compiler/emit"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/runtime/trial"
)

// Program is a compiled trial of a spec.
type Program struct {
	Spec   *model.Spec
	Binary string
	Flags  []string
	// Secrets has values by name. Any other secret has its own name as its value, and never the real one.
	Secrets map[string]string
	// MaxPrinted bounds the bytes on stdout. 0 is no bound.
	MaxPrinted int64
}

// Result is what a program has left behind.
type Result struct {
	Printed, Log []byte
	// Letters is the state folder's file of dead letters.
	Letters []byte
	// Failure is nil if the program has finished, with or without dead letters.
	Failure error
}

// Parse takes apart what the program has printed: a line for each note of a trace, and for each event that a sink got.
func (r *Result) Parse() (notes []trial.Note, outputs []trial.Output, _ error) {
	for line := range bytes.Lines(r.Printed) {
		var entry struct {
			trial.Output
			Note *trial.Note `json:"note"`
		}
		err := json.Unmarshal(line, &entry)
		if err != nil {
			return nil, nil, err
		}
		if entry.Note != nil {
			notes = append(notes, *entry.Note)
		} else {
			outputs = append(outputs, entry.Output)
		}
	}
	return notes, outputs, nil
}

// Counted gives a number with its noun for a report, such as "1 event" or "2 events".
func Counted(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

// ErrLongAnswer says that a program was stopped for printing more than MaxPrinted.
var ErrLongAnswer = errors.New("the program has printed too much")

// exitDeadLetters is the exit status of a program that has read all its input, and has made dead letters of some.
const exitDeadLetters = 3

// Run runs a case in a process and a state folder of its own.
func (p Program) Run(ctx context.Context, c trial.Case) (*Result, error) {
	input, err := json.Marshal(c)
	if err != nil {
		return nil, err
	}
	state, err := os.MkdirTemp("", "pipec-trial-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(state)
	result, err := p.execute(ctx, input, state)
	if err != nil {
		return nil, err
	}
	result.Letters, err = os.ReadFile(filepath.Join(state, "dead-letters.ndjson"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return result, nil
}

func (p Program) execute(ctx context.Context, input []byte, state string) (*Result, error) {
	running, stop := context.WithCancel(ctx)
	defer stop()
	var log bytes.Buffer
	cmd := exec.CommandContext(running, p.Binary, append([]string{"--state-dir", state}, p.Flags...)...)
	cmd.Stdin = bytes.NewReader(input)
	cmd.Stderr = &log
	cmd.Env = emit.TrialEnvironment(p.Spec)
	for name, text := range p.Secrets {
		cmd.Env = append(cmd.Env, name+"="+text)
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	err = cmd.Start()
	if err != nil {
		return nil, err
	}
	tooMany := int64(math.MaxInt64)
	if p.MaxPrinted > 0 {
		tooMany = p.MaxPrinted + 1
	}
	printed, readErr := io.ReadAll(io.LimitReader(stdout, tooMany))
	if int64(len(printed)) == tooMany {
		readErr = ErrLongAnswer
		stop()
	}
	failure := cmd.Wait()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case readErr != nil:
		return nil, readErr
	case cmd.ProcessState.ExitCode() == exitDeadLetters:
		failure = nil
	}
	return &Result{Printed: printed, Log: log.Bytes(), Failure: failure}, nil
}
