package otlp

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/internal/protofield"
	"github.com/pipec-dev/pipec/runtime/source/internal/push"
)

// readsAll is the intake of a spec that reads every field of the driver.
type readsAll struct{ driver.Intake }

func (readsAll) Reads(string) bool { return true }

func messagesOf(body string, isJSON bool) (messages []driver.Message, denial *push.Denial) {
	logs := newExport(body, isJSON)
	denial = inspect(logs, 1<<20)
	if denial == nil {
		s := splitter{intake: readsAll{}, depth: 4, submit: func(some []driver.Message) { messages = append(messages, some...) }}
		s.split(logs, len(body))
	}
	return messages, denial
}

func jsonRequest(records string) string {
	return `{"resourceLogs": [{"scopeLogs": [{"logRecords": [` + records + `]}]}]}`
}

func protoRequest(records ...string) string {
	var scope []byte
	for _, record := range records {
		scope = protofield.AppendText(scope, 2, record)
	}
	return string(protofield.AppendText(nil, 1, protofield.AppendText(nil, 2, scope)))
}

func TestRecordsInJSON(t *testing.T) {
	const deep = `{"arrayValue":{"values":[`
	for record, want := range map[string]string{
		`{}`: `{`,
		`{"timeUnixNano":"0","observed_time_unix_nano":1500000000,"body":null,"later":1}`: `{"time":"1970-01-01T00:00:01.5Z",`,
		`{"severityNumber":"SEVERITY_NUMBER_WARN2","spanId":"0000000000000000"}`:          `{"severity_number":14,`,
		`{"spanId":"00000000000000AB","body":{"intValue":"-9007199254740993"}}`:           `{"span_id":"00000000000000ab","body":-9007199254740993,`,
		`{"body":{"doubleValue":"NaN"}}`:                                                  `{"body":"NaN",`,
		`{"timeUnixNano":1.7e18,"severityNumber":9.0}`:                                    `{"time":"2023-11-14T22:13:20Z","severity_number":9,`,
		`{"body":{"intValue":"9.007199254740993e15"}}`:                                    `{"body":9007199254740993,`,
		`{"body":{"bytesValue":"-_8"}}`:                                                   `{"body":"+/8=",`,
		`{"body":{"bytesValue":"+/8="}}`:                                                  `{"body":"+/8=",`,
		`{"body":{"stringValue":"\ud800 \ud83d\ude00"}}`:                                  "{\"body\":\"\ufffd \U0001f600\",",
		`{"body":{"bytesValue":"not base64!"}}`:                                           "not base64, in body",
		`{"timeUnixNano":1.5,"spanId":"zz"}`:                                              "does not allow, in timeUnixNano",
		`{"timeUnixNano":1e-999999}`:                                                      "in timeUnixNano",
		`{"timeUnixNano":1e20}`:                                                           "in timeUnixNano",
		`{"traceId":"zz"}`:                                                                "not hexadecimal, in traceId",
		`{"attributes":[{"key":"a"},{"key":"b","value":{"intValue":"x"}}]}`:               `in attributes["b"]`,
		`{"body":"text"}`:                                                                 "does not allow",
		`{"body":{"user":"ann"}}`:                                                         "does not allow",
		`{"timeUnixNano":"today"}`:                                                        "does not allow",
		`7`:                                                                               "does not allow",
		`{"spanId":"ab"}`:                                                                 "wrong length",
		`{"body":` + strings.Repeat(deep, 4) + strings.Repeat("]}}", 4) + "}":             "limits.depth",
	} {
		messages, denial := messagesOf(jsonRequest(record+",{}"), true)
		if denial != nil || len(messages) != 2 || messages[1].Fault != "" {
			t.Fatalf("%s has harmed its request: %v", record, denial)
		}
		got := messages[0]
		isEvent := got.Fault == "" && got.Payload == want+`"attributes":{},"resource":{},"scope":{}}`
		isLetter := strings.Contains(got.Fault, want) && strings.Contains(got.Payload, `"logRecords":[`+record+"]")
		if !isEvent && !isLetter {
			t.Errorf("%s: got %s (%s), want %s", record, got.Payload, got.Fault, want)
		}
	}
}

func TestOnlyARequestIsTaken(t *testing.T) {
	for body, isRequest := range map[string]bool{
		"\ufeff { }\r\n": true, `{"resourceLogs":null}`: true, `{"resource_logs":[{"scope_logs":[{"log_records":[]}]}]}`: true,
		``: false, `[]`: false, `{"message":"x"}`: false, `{"resourceLogs":[{"scopeLogs":[{"logRecords":{}}]}]}`: false,
		`{"resourceLogs":[{"instrumentationLibraryLogs":[{"logRecords":[{}]}]}]}`:              false,
		`{"resourceLogs":[{"scopeLogs":[{"logRecords":[{}]},{"logs":[{}]}]}]}`:                 false,
		`{"resourceLogs":[{"scopeLogs":[{"scope":{"name":"n"},"schemaUrl":"u","later":[]}]}]}`: true,
		jsonRequest("{}") + jsonRequest("{}"):                                                  false, jsonRequest("{"): false,
	} {
		messages, denial := messagesOf(body, true)
		if isRequest != (denial == nil) || messages != nil {
			t.Errorf("%q: got %v, %v", body, messages, denial)
		}
	}
}

func TestAMalformedRecordIsOneDeadLetter(t *testing.T) {
	const good = "\x2a\x03\x0a\x01x"
	for _, bad := range []string{"\x2a\x09x", "\x08\x01", "\x2a\x02\x08\x01", "\x4a\x01x"} {
		messages, _ := messagesOf(protoRequest(good, bad, good), false)
		if len(messages) != 3 || messages[1].Fault == "" || !strings.HasSuffix(messages[1].Payload, bad) || messages[2].Payload != `{"body":"x","attributes":{},"resource":{},"scope":{}}` {
			t.Errorf("%q: got %+v", bad, messages)
		}
	}
}

func TestALetterIsARequestWithItsResourceAndScope(t *testing.T) {
	const json = `{"resourceLogs":[{"resource":{"attributes":[{"key":"k"}]},"scopeLogs":[{"scope":{"name":"n"},"logRecords":[{"spanId":"ab"}]}]}]}`
	const proto = "\x0a\x13" + "\x0a\x05\x0a\x03\x0a\x01k" + "\x12\x0a" + "\x0a\x03\x0a\x01n" + "\x12\x03\x52\x01x"
	for body, isJSON := range map[string]bool{json: true, proto: false} {
		messages, _ := messagesOf(body, isJSON)
		if len(messages) != 1 || messages[0].Payload != body || !strings.Contains(messages[0].Fault, "span_id") {
			t.Errorf("%q: got %+v", body, messages)
		}
	}
}

func TestASenderIsAskedToRepeatWhatMayPass(t *testing.T) {
	slow := &push.Denial{Status: http.StatusRequestTimeout, Reason: "slow"}
	plain, call := httptest.NewRecorder(), httptest.NewRecorder()
	httpJSON.refuse(plain, slow)
	grpc.refuse(call, slow)
	if plain.Code != http.StatusServiceUnavailable || plain.Header().Get("Retry-After") == "" {
		t.Errorf("HTTP gives %d, %v", plain.Code, plain.Header())
	}
	if call.Header().Get("Grpc-Status") != "14" || call.Header().Get("Grpc-Status-Details-Bin") == "" {
		t.Errorf("gRPC gives %v", call.Header())
	}
}

func FuzzEachRecordIsAnEventOrALetter(f *testing.F) {
	f.Add(protoRequest("\x2a\x03\x0a\x01x\x32\x07\x0a\x01k\x12\x02\x18\x01"), false)
	f.Add(jsonRequest(`{"attributes":[{"key":"k","value":{"kvlistValue":{"values":[{"key":"\ud800"}]}}}]}`), true)
	f.Add(`{"resourceLogs":[{"resource":{"attributes":[{"key":"a"}]},"scopeLogs":[{"scope":{"name":"n"},"logRecords":[{}]}]}]}`, true)
	f.Fuzz(func(t *testing.T, body string, isJSON bool) {
		messages, _ := messagesOf(body, isJSON)
		for _, message := range messages {
			isValid := json.Valid([]byte(message.Payload)) && utf8.ValidString(message.Payload)
			if message.Fault == "" && !isValid || !json.Valid(message.Origin.Meta.AppendJSON(nil)) {
				t.Fatalf("%q became %q", body, message.Payload)
			}
		}
	})
}

func TestTheObsoleteFieldIsReadUnlessTheNewOneIsThere(t *testing.T) {
	oneRecord := protofield.AppendText(nil, 2, "")
	obsolete := protofield.AppendText(nil, 1000, oneRecord)
	for _, resourceLogs := range [][]byte{obsolete, protofield.AppendText(obsolete, 2, oneRecord)} {
		messages, denial := messagesOf(string(protofield.AppendText(nil, 1, resourceLogs)), false)
		if denial != nil || len(messages) != 1 {
			t.Errorf("%q: got %d records, %v", resourceLogs, len(messages), denial)
		}
	}
}
