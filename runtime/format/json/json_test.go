package json_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/runtime/format/internal/formattest"
	"github.com/pipec-dev/pipec/runtime/format/json"
	"github.com/pipec-dev/pipec/runtime/internal/jsontest"
)

func TestLayoutsAndRecovery(t *testing.T) {
	for text, want := range map[string][]string{
		"{\"a\":1}{\"a\":2} {\"a\":3}":                       {`1 {"a":1}`, `1 {"a":2}`, `1 {"a":3}`},
		"\ufeff{ \"a\" :\r\n 1 }\r\n\r\n{}":                  {`1 {"a":1}`, `4 {}`},
		"[\n {\"a\":1},\n 7,\n {\"a\":2}\n]":                 {`2 {"a":1}`, "3 rejected", `4 {"a":2}`},
		"{\"a\":\"cut\n{\"a\":2}\n":                          {"1 rejected", `2 {"a":2}`},
		"{\"a\":\n{\"a\":2}\n{\"a\":3}\n":                    {"1 rejected", `2 {"a":2}`, `3 {"a":3}`},
		"{\n  \"a\": oops,\n  \"b\": {}\n}\n{\"a\":2}":       {"1 rejected", `5 {"a":2}`},
		"[INFO] started\n\"text\"\n{}":                       {"1 rejected", "2 rejected", "3 {}"},
		"[{\"a\":1},":                                        {`1 {"a":1}`, "1 rejected"},
		"{\"a\":1,\"\\u0061\":\"\xff\"}":                     {"1 {\"a\":\"\ufffd\"}"},
		`{"a":` + strings.Repeat("[", 99) + "\n" + `{"b":1}`: {"1 rejected", `2 {"b":1}`},
	} {
		formattest.Expect(t, json.Format{}, text, want...)
	}
}

func TestEnvelopes(t *testing.T) {
	formattest.Expect(t, json.Format{Envelope: "Records"},
		`{"Records":[{"a":1},{"a":2}],"more":1}`+"\n"+`{"first":0,"Records":[{"a":3}]}`+"\n"+`{"a":4}{"Records":[]}`,
		`1 {"a":1}`, `1 {"a":2}`, `2 {"a":3}`, `3 {"a":4}`)
}

func FuzzADamagedLineNeverTakesTheNext(f *testing.F) {
	for seed := range uint64(3000) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 0))
		damaged := strings.ReplaceAll(jsontest.Damage(random, jsontest.Object(random)), "\n", " ")
		if strings.HasPrefix(strings.TrimSpace(damaged), "[") {
			t.Skip("the next line is an element of this array")
		}
		records := formattest.Read(t, json.Format{}, "{\"b\":1}\n"+damaged+"\n{\"b\":2}\n")
		if records[0] != `1 {"b":1}` || records[len(records)-1] != `3 {"b":2}` {
			t.Fatalf("%q gives %q", damaged, records)
		}
	})
}
