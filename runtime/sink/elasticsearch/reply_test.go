package elasticsearch

import (
	"errors"
	"strings"
	"testing"
)

func TestAReplyMustAnswerForEveryDocument(t *testing.T) {
	const item = `{"create":{"status":201}}`
	for _, body := range []string{
		"", "<html>", "{}", `{"errors":true}`, `{"errors":true,"items":[` + item + `]}`,
		`{"errors":true,"items":[` + item + `,{"create":{"sta`, `{"items":[` + strings.Repeat(item+",", 2) + item + `]}`,
	} {
		_, err := readResults(strings.NewReader(body), 2)
		if !errors.Is(err, errNotBulk) {
			t.Errorf("%s: got %v", body, err)
		}
	}
}

func TestItemsMayComeBeforeErrorsAndHaveAnyShape(t *testing.T) {
	const body = `{"items": [
		{"index": {"status": 200, "result": "noop"}},
		{"create": {"status": 500, "error": {"type": "script_exception", "header": {"processor_type": "script"}}}},
		{"create": {"status": 400, "error": {"type": "Some marker", "reason": "marker"}}},
		{"update": {}}
	], "errors": true}`
	results, err := readResults(strings.NewReader(body), 4)
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []fate{stored, badDocument, badDocument, badDestination} {
		if results[i].fate != want || strings.Contains(results[i].reason, "marker") {
			t.Errorf("item %d: got %v, want the fate %d", i, results[i], want)
		}
	}
}

func TestAMappingErrorNamesTheFieldButNoValue(t *testing.T) {
	for reason, want := range map[string]string{
		"failed to parse field [a.port] of type [long] in document with id 'marker'. Preview of field's value: 'marker'": "the field a.port does",
		"[1:9] failed to parse field [@timestamp] of type [date] in document with id 'marker'":                           "the field @timestamp does",
		"object mapping for [user] tried to parse field [user] as object, but found a concrete value":                    "the field user does",
		"Preview of field's value: 'failed to parse field [marker] of type [long]'":                                      "the event does",
	} {
		a := answer{Status: 400}
		a.Error.Type = "mapper_parsing_exception"
		a.Error.Reason = reason
		got := a.result()
		if got.fate != misfit || !strings.Contains(got.reason, want) || strings.Contains(got.reason, "marker") {
			t.Errorf("%s: got %v", reason, got)
		}
	}
}
