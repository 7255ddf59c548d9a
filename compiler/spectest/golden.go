package spectest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/runtime/trial"
)

// withGoldenEvents fills in the Events of an expectation that names a file.
func withGoldenEvents(expectation model.Expectation) (model.Expectation, error) {
	if expectation.File == nil {
		return expectation, nil
	}
	path := model.TestFile(*expectation.File)
	text, err := diag.ReadSource(path)
	if errors.Is(err, fs.ErrNotExist) {
		return expectation, fmt.Errorf("%s does not exist: pipec test --update writes it", path)
	}
	if err != nil {
		return expectation, err
	}
	for i, line := range strings.Split(text, "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		var event bytes.Buffer
		err = json.Compact(&event, []byte(line))
		if err != nil {
			return expectation, fmt.Errorf("%s:%d: each line must be one JSON value: %w", path, i+1, err)
		}
		expectation.Events = append(expectation.Events, exactly("", event.String()))
	}
	return expectation, nil
}

func absolutePath(name model.Text) string {
	path, _ := filepath.Abs(model.TestFile(name)) // the spec was found from the same working directory
	return path
}

// update writes a sink's events to its golden file, unless the file already has those events in any order. It refuses
// if another test has settled the file with other events, or if the test fails for another reason.
func (s *suite) update(result *Result, expectation model.Expectation, sent []trial.Output) {
	path := model.TestFile(*expectation.File)
	first := s.settled[absolutePath(*expectation.File)]
	switch {
	case holds(expectation, sent):
	case first == result.Test:
		result.Problems = append(result.Problems, path+" cannot serve two sinks that send different events: give each a file")
	case first != nil:
		result.Problems = append(result.Problems, fmt.Sprintf("this test and %q (%s:%d) both name %s, but get different events: give each a file",
			first.Name, first.Pos.File, first.Pos.Line, path))
	case result.Problems != nil:
		result.Problems = append(result.Problems, path+" was not written, since the test fails")
		return
	default:
		err := s.writeGolden(path, sent)
		if err != nil {
			result.Problems = append(result.Problems, err.Error())
			return
		}
		result.Written = append(result.Written, path)
	}
	if s.settled == nil {
		s.settled = map[string]*model.Test{}
	}
	s.settled[absolutePath(*expectation.File)] = cmp.Or(first, result.Test)
}

// holds reports whether a golden file can be read, and has just these events.
func holds(expectation model.Expectation, sent []trial.Output) bool {
	expectation, err := withGoldenEvents(expectation)
	missing, extra := pairOff(expectation.Events, eventsOf(sent))
	return err == nil && len(missing)+len(extra) == 0
}

func (s *suite) writeGolden(path string, sent []trial.Output) error {
	if filepath.Ext(path) == ".cue" || isInput(s.program.spec, path) {
		return fmt.Errorf("%s is CUE or a test's input, so it stays: give the golden file another name", path)
	}
	var content []byte
	for _, output := range sent {
		content = append(content, output.Event...)
		content = append(content, '\n')
	}
	err := os.MkdirAll(filepath.Dir(path), 0o777)
	if err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o666)
}

// isInput reports whether some test reads a file, under any name.
func isInput(spec *model.Spec, path string) bool {
	golden, err := os.Stat(path)
	if err != nil {
		return false
	}
	for _, test := range spec.Tests {
		for _, input := range test.Inputs {
			if input.File == nil {
				continue
			}
			info, err := os.Stat(model.TestFile(*input.File))
			if err == nil && os.SameFile(golden, info) {
				return true
			}
		}
	}
	return false
}
