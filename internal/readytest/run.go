// Package readytest runs the parsers of ready.ocsf on records, and makes variants of those.
package readytest

import (
	"encoding/json"
	"fmt"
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
pipelines: main: [{from: "in"}, ` + Outputs

// Outputs ends a pipeline, and declares its sinks. One gets the events, and the other each event's record.
const Outputs = `{fork: [{select: raw: "$raw"}, {to: "records"}]}, {to: "out"}]
sinks: out: driver: "stdout"
sinks: records: {driver: "file", path: "records"}
`

// Outcome is what became of a record: events, or else a dead letter.
type Outcome struct {
	// Events has more than one if the record is an envelope around several.
	Events []string
	Letter *Letter
}

// Letter is a dead letter.
type Letter struct {
	Reason string
	Origin struct{ Line int }
}

// Parse runs a parser on records, and gives the outcome of each. The program's spec must have the same source as
// Spec, and end its pipeline with Outputs.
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
	events := run.Lines()
	checkLog(t, run.Log(), events)
	return outcomesOf(t, program, records, events)
}

// checkLog requires that the log has no warning about a comparison, and that it counts the events without a time.
func checkLog(t *testing.T, log string, events []string) {
	t.Helper()
	if strings.Contains(log, "ordering values of different types") {
		t.Errorf("the parser compares a value whose type it has not made sure of:\n%s", log)
	}
	withoutTime := strings.Count(Text(events), `"processed_time":`)
	if withoutTime > 0 && !strings.Contains(log, fmt.Sprintf("ocsf_events_without_time=%d", withoutTime)) {
		t.Errorf("the log does not count the %d events that have the time of processing:\n%s", withoutTime, log)
	}
}

// outcomesOf assigns a finished run's events and dead letters to the records that they came from.
func outcomesOf(t *testing.T, program *Program, records []ready.Record, events []string) []Outcome {
	t.Helper()
	raws := program.Lines("records") // for each event, the text of its record
	letters := lettersByLine(t, program)
	outcomes := make([]Outcome, len(records))
	line := 0 // of the input
	next := 0 // the first event that belongs to no record yet
	for i, record := range records {
		line += strings.Count(record.Header, "\n") + 1
		outcomes[i].Letter = letters[line]
		if outcomes[i].Letter != nil {
			continue
		}
		if next == len(events) {
			t.Fatalf("some record gave neither an event nor a dead letter: there are %d events", len(events))
		}
		first := next
		next++
		// A JSON record may be an envelope, whose events all have the same raw text. If the next record has that
		// text too, their events cannot be told apart, and this record gets one.
		isRepeated := i+1 < len(records) && records[i+1].Text == record.Text
		mayHaveMore := !isRepeated && SyntaxOf(record.Text) == JSON
		for mayHaveMore && next < len(events) && raws[next] == raws[first] {
			next++
		}
		outcomes[i].Events = events[first:next]
	}
	if next < len(events) {
		t.Fatalf("%d events belong to no record", len(events)-next)
	}
	return outcomes
}

func lettersByLine(t *testing.T, program *Program) map[int]*Letter {
	letters := map[int]*Letter{}
	for _, text := range program.Lines(DeadLetters) {
		letter := new(Letter)
		Must(t, json.Unmarshal([]byte(text), letter))
		letters[letter.Origin.Line] = letter
	}
	return letters
}
