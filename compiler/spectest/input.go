package spectest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/standin"
	"github.com/pipec-dev/pipec/compiler/types"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/trial"
)

// caseOf gives what the trial program reads from stdin to run a test.
func caseOf(spec *model.Spec, test *model.Test) (trial.Case, error) {
	var c trial.Case
	if test.Now != nil {
		now, err := time.Parse(time.RFC3339, test.Now.Value)
		if err != nil {
			return c, fmt.Errorf("%s: now must be RFC 3339, such as 2026-01-31T08:00:00Z", test.Now.Pos)
		}
		c.Now = now.UTC().Format(time.RFC3339Nano)
	}
	for _, input := range test.Inputs {
		index := slices.IndexFunc(spec.Sources, func(s *model.Source) bool { return s.Name == input.Source.Value })
		converted, err := inputOf(spec, spec.Sources[index], input)
		if err != nil {
			return c, fmt.Errorf("%s: %w", input.Source.Pos, err)
		}
		c.Inputs = append(c.Inputs, converted)
	}
	return c, nil
}

// inputOf gives an input of a test as the real driver of its source would hand it in.
func inputOf(spec *model.Spec, source *model.Source, input model.TestInput) (trial.Input, error) {
	payload, err := input.Payload()
	if err != nil {
		return trial.Input{}, err
	}
	hasEncoding := source.Encoding.Value != "" || slices.ContainsFunc(spec.Parsers, source.TakesEncodingOf)
	if input.File == nil && hasEncoding {
		// A message in a spec is UTF-8, and the mark overrides the source's encoding.
		payload = append([]byte(format.ByteOrderMark), payload...)
	}
	meta := driverFields{}
	err = json.Unmarshal([]byte(input.Meta.Value), &meta)
	if err != nil {
		return trial.Input{}, err
	}
	in := trial.Input{Source: source.Name, Payload: payload, IsText: isText(source.Driver, input, meta)}
	if source.Driver.Arrival == model.Push {
		in.Label = cmp.Or(meta.text("sourcetype"), meta.text("source_type"))
	}
	meta.addImplied(source, input, in.Label)
	encoded, err := json.Marshal(meta)
	in.Meta = string(encoded)
	return in, err
}

// isText reports whether the driver would mark an input as text. Unless the headers say, a message to a listener for
// JSON is text if it starts like neither a record nor a list.
func isText(driver *model.Driver, input model.TestInput, meta driverFields) bool {
	var headers map[string]string
	_ = json.Unmarshal(meta["headers"], &headers) // there may be none
	declaresText, isDeclared := standin.DeclaredText(driver, headers)
	if isDeclared {
		return declaresText
	}
	takesRequests := driver.Arrival == model.Push && driver.Format == "json" && driver.Name != "socket"
	startsLikeJSON := strings.HasPrefix(input.Message, "{") || strings.HasPrefix(input.Message, "[")
	return takesRequests && input.File == nil && !startsLikeJSON
}

// driverFields is the $meta of an input.
type driverFields map[string]json.RawMessage

// text gives "" for a field that is absent or no string.
func (f driverFields) text(name string) string {
	var text string
	_ = json.Unmarshal(f[name], &text) // an error leaves it empty
	return text
}

// addImplied adds the fields that the test leaves out, and that follow from the input's path and label.
func (f driverFields) addImplied(source *model.Source, input model.TestInput, label string) {
	path := cmp.Or(f.text("path"), f.text("name"))
	if path == "" && input.File != nil {
		path = input.File.Value
	}
	implied := standin.ImpliedFields(source, path, label)
	for _, field := range source.Driver.Fields.Fields {
		if f[field.Name] == nil && implied[field.Name] != "" {
			f[field.Name] = json.RawMessage(types.Quote(implied[field.Name]))
		}
	}
}
