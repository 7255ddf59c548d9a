package e2e_test

import (
	"strings"
	"testing"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

func TestACloudWatchLetterIsScrubbedOfItsRecordsFieldsToo(t *testing.T) {
	t.Parallel()
	p := Build(t, `sources: in: {driver: "file", path: "in", format: "cloudwatch", source_type: "t"}
parsers: t: steps: [`+breakable+`, {redact: ["[0-9]{12}"]}]
pipelines: a: [{from: "in"}, {select: ["logGroup", "message"]}, {to: "out"}]
sinks: out: {driver: "file", path: "out"}`)
	p.Append("in", gzipped(`{"messageType":"CONTROL_MESSAGE","logEvents":[{"message":"health"}]}`)+
		gzipped(`{"messageType":"DATA_MESSAGE","owner":"123456789012","logGroup":"g","logEvents":[{"message":"m"}]}`))
	runFixedOrNot(p, "no", "").Expect(3, "dead_letters=1")
	letters := Text(p.Lines(DeadLetters))
	if strings.Contains(letters, "123456789012") {
		t.Errorf("the owner is not redacted: %s", letters)
	}
	runFixedOrNot(p, "1", "", "--replay").Expect(0, "1 delivered")
	Equal(t, p.Lines("out"), []string{`{"logGroup":"g","message":"m"}`})
}
