package model

import (
	"os"
	"path/filepath"
)

// Test is one of a spec's own test cases.
type Test struct {
	Component
	Inputs      []TestInput
	Expect      []Expectation
	DeadLetters int
	// Now is the time that the clock stands at, or nil.
	Now     *Text
	Secrets map[string]string
}

// TestInput is a payload for a source: File's content if that is not nil, or else Message.
type TestInput struct {
	Source Text
	// Meta is the driver's fields, as a JSON object.
	Meta    Text
	Message string
	File    *Text
}

// Payload gives the input's bytes. A file's path starts at the spec that names it.
func (i TestInput) Payload() ([]byte, error) {
	if i.File == nil {
		return []byte(i.Message), nil
	} else if filepath.IsAbs(i.File.Value) {
		return os.ReadFile(i.File.Value)
	}
	return os.ReadFile(filepath.Join(filepath.Dir(i.File.Pos.File), i.File.Value))
}

// Expectation is all that a sink must get, as JSON texts.
type Expectation struct {
	Sink   Text
	Events []string
}
