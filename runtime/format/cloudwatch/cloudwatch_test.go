package cloudwatch_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/runtime/format/cloudwatch"
	"github.com/pipec-dev/pipec/runtime/format/internal/formattest"
)

const (
	record  = `{"messageType":"DATA_MESSAGE","owner":"1","logGroup":"g","logStream":"s","subscriptionFilters":["f"],"logEvents":[{"id":"7","message":"m"}]}`
	event   = ` {"id":"7","message":"m","owner":"1","logGroup":"g","logStream":"s"}`
	control = `{"messageType":"CONTROL_MESSAGE","logEvents":[{"message":"health"}]}`
)

func TestRecords(t *testing.T) {
	for text, want := range map[string][]string{
		control + record + record + "\r\n" + record:                                                  {"1" + event, "1" + event, "2" + event},
		"{ \"logEvents\" : [\n{ \"message\": \"a\" } ,\n{\"message\":\"\xff\"}],\"owner\":\n\"1\" }": {`2 {"message":"a","owner":"1"}`, "3 {\"message\":\"\ufffd\",\"owner\":\"1\"}"},
		`{"owner":"1","logEvents":[{},7 ,{"message":1},{"message":"a"}]}`:                            {"1 rejected", "1 rejected", "1 rejected", `1 {"message":"a","owner":"1"}`},
		`{"logEvents":[]}{}{"logEvents":{}}` + record:                                                {"1 rejected", "1 rejected", "1" + event},
		record[:50] + "\n" + record:                                                                  {"1 rejected", "2" + event},
	} {
		formattest.Expect(t, cloudwatch.Format{}, text, want...)
	}
}

func TestACutRecordNeverTakesTheNext(t *testing.T) {
	for end := 1; end < len(record); end++ {
		formattest.Expect(t, cloudwatch.Format{}, record+record[:end]+record+record, "1"+event, "1 rejected", "1"+event, "1"+event)
	}
}

func FuzzMessagesReadBack(f *testing.F) {
	f.Add("a \"b\"\n", "/aws/é", `{"logEvents":[{"message":"x"},[]]}`)
	f.Fuzz(func(t *testing.T, message, group, noise string) {
		formattest.ReadAtOnce(t, cloudwatch.Format{}, noise)
		type logEvent struct {
			Message  string `json:"message"`
			LogGroup string `json:"logGroup,omitempty"`
		}
		want := logEvent{strings.ToValidUTF8(message, "?"), strings.ToValidUTF8(group[:min(len(group), 512)], "?")}
		text, err := json.MarshalIndent(struct {
			LogGroup  string     `json:"logGroup"`
			LogEvents []logEvent `json:"logEvents"`
		}{want.LogGroup, []logEvent{{Message: want.Message}}}, "", " ")
		if err != nil {
			t.Fatal(err)
		}
		records := formattest.Read(t, cloudwatch.Format{}, string(text))
		if len(records) != 1 {
			t.Fatalf("%s gives %q", text, records)
		}
		var got logEvent
		err = json.Unmarshal([]byte(records[0][2:]), &got)
		if err != nil || got != want {
			t.Fatalf("%s gives %q", text, records)
		}
	})
}
