// Package readytest runs the parsers of ready.ocsf on records, and makes variants of those.
package readytest

import (
	"encoding/json"
	"strings"
	"testing"

	. "github.com/pipec-dev/pipec/internal/programtest"
	"github.com/pipec-dev/pipec/schema/ready"
)

// Spec has all the parsers. It reads the file that IN names with the parser of that name.
const Spec = `import "github.com/pipec-dev/pipec/schema/ready"

sources: in: {
	driver: "file"
	path: env: "IN"
	routing: {
		default: null
		rules: [for name, _ in ready.ocsf {match_field: ".name", match_value: name, source_type: name}]
	}
}
parsers: ready.ocsf
pipelines: main: [{from: "in"}, {to: "out"}]
sinks: out: driver: "stdout"
sinks: letters: {driver: "file", path: "letters"}
dead_letters: to: "letters"
`

// Outcome is what became of a record: an event, or else a dead letter.
type Outcome struct {
	Event  string
	Letter *Letter
}

// Letter is a dead letter.
type Letter struct {
	Raw, Reason string
	// Text is all of it.
	Text string `json:"-"`
}

// Parse gives the outcome of each record. The program has the source and the sinks of Spec.
func Parse(t *testing.T, program *Program, parser string, records []ready.Record) []Outcome {
	t.Helper()
	var input strings.Builder
	for _, record := range records {
		input.WriteString(record.Header + record.Text + "\n")
	}
	program = program.Fresh(t)
	program.Env = []string{"IN=" + parser}
	program.Append(parser, input.String())
	run := program.Run(nil)

	letters := map[string]*Letter{}
	for _, line := range program.Lines("letters") {
		letter := &Letter{Text: line}
		Must(t, json.Unmarshal([]byte(line), letter))
		letters[letter.Raw] = letter
	}
	events := run.Lines()
	outcomes := make([]Outcome, len(records))
	delivered := 0
	for i, record := range records {
		outcomes[i].Letter = letters[record.Text]
		if outcomes[i].Letter != nil {
			continue
		}
		if delivered < len(events) {
			outcomes[i].Event = events[delivered]
		}
		delivered++
	}
	if delivered != len(events) {
		t.Fatalf("%d records that are no dead letters gave %d events\n%s", delivered, len(events), run.Log())
	}
	return outcomes
}
