package ready_test

import (
	"encoding/json"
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

// maxReports ends a test whose one mistake shows in hundreds of variants.
const maxReports = 5

type reporter struct {
	*testing.T
	count int
}

func (r *reporter) report(variant readytest.Variant, problem, output string) {
	r.Helper()
	r.Errorf("record %d with %q for %q: %s\n in: %s\nout: %s", variant.Of+1, variant.New, variant.Old, problem, variant.Text, output)
	r.count++
	if r.count == maxReports {
		r.FailNow()
	}
}

// testOddValues shows that no value is missing from an event, also if an odd one stands beside it.
func testOddValues(t *testing.T, program *Program, fixture ready.Fixture) {
	r := reporter{T: t}
	variants := readytest.Variants(fixture.Records, readytest.OddValues)
	// found has the words of the record in hand that its own event has letter for letter.
	var found []string
	for i, outcome := range readytest.Parse(t, program, fixture.Parser, readytest.Records(variants)) {
		variant := variants[i]
		if outcome.Letter != nil {
			r.report(variant, "dead letter", outcome.Letter.Reason)
			continue
		}
		events := "[" + strings.Join(outcome.Events, ",") + "]"
		var missing []string
		if readytest.SyntaxOf(variant.Text) == readytest.JSON {
			missing = missingScalars(variant.Text, events)
		} else {
			if variant.Old == "" {
				found = wordsAmong(variant.Text, scalars(events))
			}
			missing = slices.DeleteFunc(slices.Clone(found), func(word string) bool {
				return strings.Contains(events, word) || strings.Contains(variant.Old, word)
			})
		}
		if len(missing) > 0 {
			r.report(variant, "missing: "+strings.Join(missing, ", "), events)
		}
	}
}

// cellSeparators has the parsers whose records are rows.
var cellSeparators = map[string]string{"panos": ",", "aws_vpc_flow": " ", "zeek": "\t"}

// testExtraCells shows that a row keeps a cell beyond the columns that its parser knows.
func testExtraCells(t *testing.T, program *Program, fixture ready.Fixture) {
	separator, hasRows := cellSeparators[fixture.Parser]
	if !hasRows {
		t.Skip("the records are no rows")
	}
	records := slices.Clone(fixture.Records)
	for i := range records {
		records[i].Text += strings.Repeat(separator+"0", 200) + separator + "beyond"
	}
	for i, outcome := range readytest.Parse(t, program, fixture.Parser, records) {
		if !strings.Contains(strings.Join(outcome.Events, ""), "beyond") {
			t.Errorf("record %d lost its last cell: %v", i+1, outcome)
		}
	}
}

// longWord finds the words that are too long to be in an event by chance.
var longWord = regexp.MustCompile(`[A-Za-z]{5,}|\d{5,}`)

// wordsAmong gives the long words of a record that are also in some values.
func wordsAmong(record string, values []string) []string {
	words := setOf(longWord.FindAllString(strings.Join(values, " "), -1))
	return slices.DeleteFunc(longWord.FindAllString(record, -1), func(word string) bool { return !words[word] })
}

// testEveryWordCounts is for text, in which only a parser can tell a value from the words around it. A word
// is lost if the event stays the same when the word is changed.
func testEveryWordCounts(t *testing.T, program *Program, fixture ready.Fixture) {
	r := reporter{T: t}
	variants := readytest.Variants(fixture.Records, func(text string) []readytest.Edit {
		if readytest.SyntaxOf(text) == readytest.JSON {
			return nil
		}
		return readytest.SlightChanges(text)
	})
	var original string
	for i, outcome := range readytest.Parse(t, program, fixture.Parser, readytest.Records(variants)) {
		event := withoutNow(strings.Join(outcome.Events, "\n"))
		switch {
		case variants[i].Old == "":
			original = event
		case outcome.Letter != nil:
			r.report(variants[i], "dead letter", outcome.Letter.Reason)
		case event == original:
			r.report(variants[i], "the event is the same", event)
		}
	}
}

// eventTime finds the attributes that are the clock's time if a record has none.
var eventTime = regexp.MustCompile(`"(?:processed_)?time":(\d+)`)

func withoutNow(event string) string {
	for _, match := range eventTime.FindAllStringSubmatch(event, -1) {
		if isNow(match[1]) {
			event = strings.ReplaceAll(event, match[1], "now")
		}
	}
	return event
}

// missingScalars gives the values of a JSON record that its event lacks. A time may have become milliseconds.
func missingScalars(record, event string) []string {
	kept := setOf(scalars(event))
	return slices.DeleteFunc(scalars(record), func(value string) bool {
		at, err := time.Parse(time.RFC3339Nano, value)
		return kept[value] || err == nil && kept[strconv.FormatInt(at.UnixMilli(), 10)]
	})
}

// scalars gives the strings, numbers and booleans of a JSON text, as text.
func scalars(text string) []string {
	var all []string
	var collect func(value any)
	collect = func(value any) {
		switch value := value.(type) {
		case map[string]any:
			for _, member := range value {
				collect(member)
			}
		case []any:
			for _, element := range value {
				collect(element)
			}
		case string:
			all = append(all, value)
		case json.Number:
			all = append(all, value.String())
		case bool:
			all = append(all, strconv.FormatBool(value))
		}
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var value any
	_ = decoder.Decode(&value) // an event that is no JSON has no values, and so fails its test
	collect(value)
	return all
}

func setOf(texts []string) map[string]bool {
	set := map[string]bool{}
	for _, text := range texts {
		set[text] = true
	}
	return set
}
