// Package spectest runs a spec's tests through the program that emit.Trial gives.
package spectest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/compiler/emit"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/trial"
)

// Run runs each test in a process of its own, so that none sees another's state.
func Run(ctx context.Context, spec *model.Spec, binary string) (results Results, err error) {
	// A secret that a test does not give is its own name, never the real one.
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "PIPEC_") })
	needs, _ := emit.Needs(spec, "")
	for _, need := range needs {
		if need.IsSecret {
			env = append(env, need.Name+"="+need.Name)
		}
	}
	for _, test := range spec.Tests {
		start := time.Now()
		problems, err := runOne(ctx, spec, test, binary, slices.Clip(env))
		if err != nil {
			return nil, err
		}
		results = append(results, Result{test, problems, time.Since(start)})
	}
	return results, nil
}

func runOne(ctx context.Context, spec *model.Spec, test *model.Test, binary string, env []string) (problems []string, err error) {
	input, err := caseOf(spec, test)
	if err != nil {
		return []string{err.Error()}, nil
	}
	state, err := os.MkdirTemp("", "pipec-test-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(state)
	var log bytes.Buffer
	cmd := exec.CommandContext(ctx, binary, "--state-dir", state)
	cmd.Stdin, cmd.Stderr, cmd.Env = bytes.NewReader(input), &log, env
	for name, text := range test.Secrets {
		cmd.Env = append(cmd.Env, name+"="+text)
	}
	output, err := cmd.Output()
	const deadLetters = 3
	if cmd.ProcessState == nil || ctx.Err() != nil {
		return nil, err
	} else if err != nil && cmd.ProcessState.ExitCode() != deadLetters {
		return []string{"the program failed: " + strings.TrimSpace(log.String())}, nil
	}
	got := map[string][]string{}
	var letters []string
	for line := range bytes.Lines(output) {
		var o trial.Output
		if err := json.Unmarshal(line, &o); err != nil {
			return nil, err
		}
		got[o.Sink] = append(got[o.Sink], string(o.Event))
		if spec.DeadLetters != nil && o.Sink == spec.DeadLetters.Value {
			letters = append(letters, cmp.Or(string(o.Received), string(o.Event)))
		}
	}
	for _, expectation := range test.Expect {
		problems = append(problems, compare(expectation, got[expectation.Sink.Value])...)
	}
	stored, _ := os.ReadFile(filepath.Join(state, "dead-letters.ndjson")) // it exists only if there are some
	letters = slices.DeleteFunc(letters, isWithheld)
	letters = slices.AppendSeq(letters, strings.Lines(string(stored)))
	return append(problems, compareDeadLetters(test.DeadLetters, letters)...), nil
}

// isWithheld reports whether a letter only stands for one in the state folder.
func isWithheld(text string) bool {
	var letter struct {
		IsWithheld bool `json:"raw_withheld"`
	}
	_ = json.Unmarshal([]byte(text), &letter) // the program wrote it
	return letter.IsWithheld
}

func caseOf(spec *model.Spec, test *model.Test) ([]byte, error) {
	var c trial.Case
	if test.Now != nil {
		now, err := time.Parse(time.RFC3339, test.Now.Value)
		if c.Now = now.UTC().Format(time.RFC3339Nano); err != nil {
			return nil, fmt.Errorf("%s: now must be RFC 3339, such as 2026-01-31T08:00:00Z", test.Now.Pos)
		}
	}
	for _, input := range test.Inputs {
		source := spec.Sources[slices.IndexFunc(spec.Sources, func(s *model.Source) bool { return s.Name == input.Source.Value })]
		converted, err := inputOf(spec, source, input)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", input.Source.Pos, err)
		}
		c.Inputs = append(c.Inputs, converted)
	}
	return json.Marshal(c)
}

// inputOf fills in the driver's fields that follow from the rest, as the real driver would.
func inputOf(spec *model.Spec, source *model.Source, input model.TestInput) (in trial.Input, err error) {
	in.Source = source.Name
	var meta map[string]json.RawMessage
	if in.Payload, err = input.Payload(); err == nil {
		err = json.Unmarshal([]byte(input.Meta.Value), &meta)
	}
	if input.File == nil && (source.Encoding.Value != "" || slices.ContainsFunc(spec.Parsers, source.TakesEncodingOf)) {
		in.Payload = append([]byte(format.ByteOrderMark), in.Payload...) // a message in a spec is UTF-8
	}
	text := func(name string) (text string) {
		_ = json.Unmarshal(meta[name], &text) // an absent field is empty
		return text
	}
	implied := map[string]string{}
	if source.Driver.Arrival == model.Push {
		in.Label = cmp.Or(text("sourcetype"), text("source_type"))
		implied["sourcetype"], implied["source_type"] = in.Label, in.Label
		in.IsText = source.Driver.Format == "json" && input.File == nil && !strings.ContainsAny(input.Message[:min(1, len(input.Message))], "{[")
	} else if path := cmp.Or(text("path"), text("name"), cmp.Or(input.File, &model.Text{}).Value); path != "" && source.Driver.Among["topic"] == "" {
		implied["path"], implied["name"], implied["key"] = path, filepath.Base(path), path
	}
	for name, key := range source.Driver.Among {
		if first, isLiteral := model.Lookup(source.Config, key).(model.ConfigList)[0].(model.ConfigString); isLiteral {
			implied[name] = first.Value
		}
	}
	for _, field := range source.Driver.Fields.Fields {
		if meta[field.Name] == nil && implied[field.Name] != "" {
			meta[field.Name], _ = json.Marshal(implied[field.Name]) // a string always encodes
		}
	}
	encoded, _ := json.Marshal(meta)
	in.Meta = string(encoded)
	return in, err
}
