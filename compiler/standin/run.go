// Package standin has what `pipec test` and `pipec try` share: it runs the program that emit.Trial gives, and fills in
// what the drivers that it replaces would.
package standin

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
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

// ErrLongAnswer says that a program was stopped for printing more than MaxPrinted.
var ErrLongAnswer = errors.New("the program has printed too much")

// exitDeadLetters is the status of a program that has finished, and has made some.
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
