package e2e_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

// lettersIn gives each dead letter of a file as its component, its source type in brackets, and its record.
func lettersIn(t *testing.T, p *Program, name string) (letters []string) {
	t.Helper()
	for _, line := range p.Lines(name) {
		var letter struct {
			Component, Raw string
			SourceType     string `json:"source_type"`
			IsWithheld     bool   `json:"raw_withheld"`
			IsDecoded      bool   `json:"decoded"`
		}
		Must(t, json.Unmarshal([]byte(line), &letter))
		if letter.IsWithheld {
			letter.Raw += "withheld"
		}
		if letter.IsDecoded {
			letter.Raw = "decoded " + letter.Raw
		}
		letters = append(letters, fmt.Sprintf("%s [%s] %s", letter.Component, letter.SourceType, letter.Raw))
	}
	return letters
}

func TestALetterHoldsItsRecordAsItEntered(t *testing.T) {
	t.Parallel()
	p := Build(t, `sources: in: {driver: "stdin", source_type: "t"}
parsers: t: steps: [{set: parsed: 1}, {set: x: "int(parser)"}]
topics: all: {}
pipelines: a: [
	{from: "in"}, {set: a: 1}, {set: x: "int(first)"},
	{deduplicate: ["this"]}, {set: b: 1},
	{parallel: [{set: c: 1}, {unroll: "list"}, {set: x: "int(list)"}], jobs: 2},
	{fork: [{set: d: 1}, {set: x: "int(forked)"}, {where: "false"}, {to: "out"}]},
	{publish: "all"},
]
pipelines: b: [{subscribe: "all"}, {set: e: 1}, {sample: 1}, {set: x: "int(later)"}, {to: "out"}]
sinks: out: {driver: "file", path: "out/{name}"}`)
	input := []string{`{"parser": "x"}`, `{"first":"x"}`, `{"list":["x","y"]}`, `{"forked":"x","name":"n"}`, `{"later":"x"}`, `{}`}
	p.Run(strings.NewReader(Text(input))).Expect(3)
	const added = `"source_type":"t","parsed":1`
	EqualUnordered(t, lettersIn(t, p, DeadLetters), []string{
		`sources.in [t] {"parser": "x"}`,
		`pipelines.a [t] {"first":"x",` + added + `}`,
		`pipelines.a [t] {"list":["x","y"],` + added + `}`,
		`pipelines.a [t] {"list":["x","y"],` + added + `}`,
		`pipelines.a [t] {"forked":"x","name":"n",` + added + `}`,
		`pipelines.b [t] {"later":"x",` + added + `,"a":1,"b":1,"c":1}`,
		`sinks.out [t] {` + added + `,"a":1,"b":1,"c":1,"e":1}`,
	})
}

func TestEachLetterOfALaterStageHasItsOwnRecord(t *testing.T) {
	t.Parallel()
	p := Build(t, `sources: in: {driver: "stdin", format: "lines"}
pipelines: a: [{from: "in"}, {set: message: "upper(message)"}, {sample: 1}, {set: b: 1}, {parallel: [{set: n: "int(message)"}]}, {to: "out"}]
sinks: out: driver: "discard"`)
	var input, want []string
	for n := range 5000 {
		line := fmt.Sprint("line ", n, strings.Repeat("x", 300))
		if n%2500 == 0 {
			line += strings.Repeat("y", 1<<20)
		}
		input = append(input, line)
		want = append(want, `pipelines.a [] {"message":"`+line+`"}`)
	}
	p.Run(strings.NewReader(Text(input))).Expect(3)
	EqualUnordered(t, lettersIn(t, p, DeadLetters), want)
}

func TestLettersAreScrubbedOrWithheld(t *testing.T) {
	t.Parallel()
	const record = `{"card":"4111111111111111","password":"hunter2","n":"x"}`
	const scrubbed = `{"card":"[REDACTED]","n":"x"}`
	const cut = `{"password":"hunter2","n`
	const hides = `{redact: ["\\d{16}"]}, {drop: ["password"]}, `
	for name, test := range map[string]struct {
		// source has more keys of the source, and more has more of the spec.
		source, more, steps, input string
		sent, kept                 []string
	}{
		"nothing hidden": {
			steps: `{set: n: "int(n)"}`, input: record + "\n" + cut,
			sent: []string{"pipelines.a [] " + record, "sources.in [] " + cut},
		},
		"dropped unread": {
			steps: `{set: m: "int(n)"}, ` + hides + `{where: "true"}`, input: record + "\n" + cut,
			sent: []string{"pipelines.a [] " + scrubbed, "sources.in [] withheld"},
			kept: []string{"sources.in [] " + cut},
		},
		"masked unread": {
			steps: `{set: m: "int(n)"}, {set: password: "'***'"}`, input: record + "\n" + cut,
			sent: []string{`pipelines.a [] {"card":"4111111111111111","n":"x"}`, "sources.in [] withheld"},
			kept: []string{"sources.in [] " + cut},
		},
		"masked if it is there": {
			steps: `{set: m: "int(n)"}, {if: "password != null", then: [{set: password: "'***'"}]}`, input: record,
			sent: []string{"pipelines.a [] withheld"},
			kept: []string{"pipelines.a [] " + record},
		},
		"overwritten by a parser": {
			source: `source_type: "t"`, more: `parsers: t: steps: [{set: n: "int(n)"}]`, steps: hides + `{where: "true"}`, input: record,
			sent: []string{"sources.in [t] withheld"},
			kept: []string{"sources.in [t] " + scrubbed},
		},
		"raw": {
			more: `dead_letters: raw: true`, steps: hides + `{set: n: "int(n)"}`, input: record + "\n" + cut,
			sent: []string{"pipelines.a [] " + scrubbed, "sources.in [] " + cut},
		},
		"selected in a later stage": {
			steps: `{sample: 1}, {set: m: "int(n)"}, {select: ["m", "n"]}`, input: record,
			sent: []string{`pipelines.a [] {"n":"x"}`},
		},
		"summary": {
			steps: `{summarize: c: "count()", by: ["n", "password"]}, {set: m: "int(n)"}, {drop: ["password"]}`, input: record,
			sent: []string{`pipelines.a [] {"n":"x","c":1}`},
		},
		"line": {
			source: `source_type: "t", format: "lines"`, more: `parsers: t: steps: [{set: n: "int(message)"}]`,
			steps: `{redact: ["\\d{16}"]}`, input: `card "4111111111111111"`,
			sent: []string{`sources.in [t] card "[REDACTED]"`},
		},
		"row": {
			source: `source_type: "t", format: "csv"`, more: `parsers: t: steps: [{set: m: "int(n)"}, {drop: ["password"]}]`,
			steps: `{where: "true"}`, input: "password,n\nhunter2,x",
			sent: []string{`sources.in [t] decoded {"n":"x"}`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := Build(t, `sources: in: {driver: "stdin", `+test.source+`}
pipelines: a: [{from: "in"}, `+test.steps+`, {to: "out"}]
sinks: out: driver: "discard"
sinks: letters: {driver: "file", path: "letters"}
dead_letters: to: "letters"
`+test.more)
			p.Run(strings.NewReader(test.input+"\n")).Expect(3, fmt.Sprint("count=", len(test.sent)))
			EqualUnordered(t, lettersIn(t, p, "letters"), test.sent)
			EqualUnordered(t, lettersIn(t, p, DeadLetters), test.kept)
		})
	}
}

func TestASubscribersLetterIsScrubbedAndHasItsMeta(t *testing.T) {
	t.Parallel()
	p := Build(t, `sources: in: {driver: "file", path: "in.json"}
topics: all: {}
pipelines: a: [{from: "in"}, {publish: "all"}]
pipelines: b: [{subscribe: "all", buffer: "disk"}, {set: {file: "$meta.path", m: "int(n)"}}, {drop: ["password"]}, {to: "out"}]
sinks: out: driver: "discard"`)
	p.Append("in.json", `{"password":"hunter2","n":"x"}`+"\n")
	p.Run(nil).Expect(3)
	expectDeadLetters(t, p.Lines(DeadLetters), []string{`"meta":{"path":"in.json"},"raw":"{\"n\":\"x\"}"`})
}

func TestRedactReachesTheValuesOfARawRowAndTheMetaOfALetter(t *testing.T) {
	t.Parallel()
	p := Build(t, `sources: in: {driver: "file", path: "tok_A.csv", format: "csv"}
pipelines: a: [{from: "in"}, {where: "$meta.name != ''"}, {redact: ["^tok_[A-Z]+", "pw=\"[^\"]*\""]}, {set: n: "int(n)"}, {to: "out"}]
sinks: out: {driver: "file", path: "out", body: "$raw"}`)
	p.Append("tok_A.csv", Text([]string{"n,m", "1,tok_B", `2,"pw=""C"""`, "3,plain", "x,tok_D"}))
	p.Start().Expect(3)
	Equal(t, p.Lines("out"), []string{"1,[REDACTED]", `{"n":"2","m":"[REDACTED]"}`, "3,plain"})
	if letter := Text(p.Lines(DeadLetters)); !strings.Contains(letter, `"name":"[REDACTED].csv"`) {
		t.Errorf("the letter is %s", letter)
	}
}
