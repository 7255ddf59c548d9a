package ready_test

import (
	"flag"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/pipec-dev/pipec/internal/programtest"
	"github.com/pipec-dev/pipec/internal/readytest"
	"github.com/pipec-dev/pipec/schema/ready"
)

var update = flag.Bool("update", false, "rewrite the files NAME.want.ndjson")

func TestMain(m *testing.M) { Main(m) }

// One program has all the parsers, since building it takes longer than all that is done with it.
func TestParsers(t *testing.T) {
	program := Build(t, readytest.Spec)
	for _, fixture := range ready.Fixtures() {
		t.Run(fixture.Parser, func(t *testing.T) {
			t.Parallel()
			t.Run("golden", func(t *testing.T) { testGolden(t, program, fixture) })
			t.Run("odd values", func(t *testing.T) { testOddValues(t, program, fixture) })
			t.Run("every word counts", func(t *testing.T) { testEveryWordCounts(t, program, fixture) })
			t.Run("extra cells", func(t *testing.T) { testExtraCells(t, program, fixture) })
		})
	}
}

func TestEveryParserHasAFixture(t *testing.T) {
	var parsers, fixtures []string
	for _, parser := range Check(t, SpecFile(t, readytest.Spec)).Parsers {
		parsers = append(parsers, parser.Name)
	}
	for _, fixture := range ready.Fixtures() {
		fixtures = append(fixtures, fixture.Parser)
	}
	EqualUnordered(t, fixtures, parsers)
}

func TestEachParserCanBeUsedAloneAndAdapted(t *testing.T) {
	for _, fixture := range ready.Fixtures() {
		Check(t, SpecFile(t, strings.ReplaceAll(`import "github.com/pipec-dev/pipec/schema/ready"
sources: plain: {driver: "file", path: "a", source_type: "plain"}
sources: longer: {driver: "file", path: "b", source_type: "longer"}
parsers: plain: ready.ocsf.NAME
parsers: longer: {format: ready.ocsf.NAME.format, steps: [ready.ocsf.NAME.steps, {where: "class_uid != 0"}]}
_formatCanBeSet: (ready.ocsf.NAME & {format: "csv"}).format & "csv"
pipelines: a: [{from: "plain"}, {to: "out"}]
pipelines: b: [{from: "longer"}, {to: "out"}]
sinks: out: driver: "stdout"`, "NAME", fixture.Parser)))
	}
}

func testGolden(t *testing.T, program *Program, fixture ready.Fixture) {
	var got, records []string
	for i, outcome := range readytest.Parse(t, program, fixture.Parser, fixture.Records) {
		if outcome.Letter != nil {
			t.Fatalf("record %d is a dead letter: %s", i+1, outcome.Letter.Reason)
		}
		for _, event := range outcome.Events {
			got, records = append(got, event), append(records, fixture.Records[i].Text)
		}
	}
	path := "testdata/ocsf/" + fixture.Parser + ".want.ndjson"
	content, _ := os.ReadFile(path) // a file that is missing has no events
	want := Lines(string(content))
	for i := range min(len(got), len(want)) {
		if differOnlyByTheClock(got[i], want[i], records[i]) {
			got[i] = want[i]
		}
	}
	if *update {
		Must(t, os.WriteFile(path, []byte(Text(got)), 0o666))
		return
	}
	Equal(t, got, want)
}

var (
	started = time.Now()
	// moment finds a time in milliseconds, or the start of one in RFC 3339.
	moment = regexp.MustCompile(`\b\d{13}\b|\b\d{4}-\d\d-\d\dT`)
	// yearlessHeader finds the time of RFC 3164, whose year is guessed from the clock.
	yearlessHeader = regexp.MustCompile(`[A-Z][a-z]{2} +\d+ \d\d:\d\d:\d\d`)
)

// differOnlyByTheClock reports whether two events of a record are the same, but for the day on which they were made.
func differOnlyByTheClock(got, want, record string) bool {
	if moment.ReplaceAllString(got, "") != moment.ReplaceAllString(want, "") {
		return false
	}
	return slices.EqualFunc(moment.FindAllString(got, -1), moment.FindAllString(want, -1), func(got, want string) bool {
		return got == want || isNow(got) || yearlessHeader.MatchString(record) && withoutYear(got) == withoutYear(want)
	})
}

func isNow(text string) bool {
	milliseconds, err := strconv.ParseInt(text, 10, 64)
	return err == nil && started.UnixMilli() <= milliseconds && milliseconds <= time.Now().UnixMilli()
}

func withoutYear(text string) string {
	milliseconds, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return text[len("2006"):]
	}
	return time.UnixMilli(milliseconds).UTC().Format(time.StampMilli)
}
