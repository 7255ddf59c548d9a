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

// Payload gives the input's bytes.
func (i TestInput) Payload() ([]byte, error) {
	if i.File == nil {
		return []byte(i.Message), nil
	}
	return os.ReadFile(TestFile(*i.File))
}

// TestFile gives the path of a file that a test names. A relative name starts at the CUE file in which it stands.
func TestFile(name Text) string {
	if filepath.IsAbs(name.Value) {
		return name.Value
	}
	return filepath.Join(filepath.Dir(name.Pos.File), name.Value)
}

// Expectation is what a sink must send: the lines of File if that is not nil, or else Events.
type Expectation struct {
	Sink Text
	// HasKeys says that each event is a record of the sink's evaluated keys, with what it sends as "body".
	HasKeys bool
	File    *Text
	Events  []Expected
	// AllowsOthers says that the list of Events ends in `...`.
	AllowsOthers bool
}

// Expected is an event that a test expects, or a part of one.
type Expected struct {
	// Key is its name in the record that it is a part of.
	Key string
	// JSON is the value, without any `...`.
	JSON string
	// Parts has the fields of a record or the elements of a list. It is needed only where there is a `...` inside.
	Parts []Expected
	// IsOpen says that the record or the list ends in `...`, so that it may have other fields or further elements.
	IsOpen bool
	// Absent has the fields that an open record must not have, each written as `name?: _|_`.
	Absent []string
}
