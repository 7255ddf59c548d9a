package scan

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/pipec-dev/pipec/runtime/internal/jsontest"
)

var testPaths = []Path{{"a"}, {"a", "b"}, {"b", "c", "a"}, {"é"}, {""}, {"a_rather_long_key_that_fills_a_whole_vector"}}

var padding = "\n" + strings.Repeat(" ", 2*vectorSize)

func decode(t *testing.T, text string) (tree any) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	err := decoder.Decode(&tree)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return tree
}

// agree checks a scanner, whatever it has learned, against the plain pass and encoding/json.
func agree(t *testing.T, s *Scanner, text string) {
	t.Helper()
	spans, plainSpans := make([]Span, s.table.Len()), make([]Span, s.table.Len())
	var (
		end    int
		quirks Quirks
		err    error
	)
	for _, text := range []string{text, text + padding} {
		end, quirks, err = s.Scan(text, spans)
		clear(plainSpans)
		plainEnd, plainQuirks, plainErr := s.plain(text, plainSpans)
		if end != plainEnd || quirks&^compacted != plainQuirks || (err == nil) != (plainErr == nil) || quirks == 0 && !slices.Equal(spans, plainSpans) {
			t.Fatalf("%q: the passes differ: %v %v %v %v, plain %v %v %v %v", text, end, quirks, err, spans, plainEnd, plainQuirks, plainErr, plainSpans)
		}
	}
	if errors.As(err, new(DepthError)) {
		return
	}
	if accepted := err == nil && strings.Trim(text[end:], " \t\r\n") == ""; accepted != json.Valid([]byte(text)) {
		t.Fatalf("%q: accepted is %v (%v), unlike encoding/json", text, accepted, err)
	} else if !accepted {
		return
	}

	tidy := text[:end]
	if quirks != 0 {
		tidy = string(s.Tidy(nil, tidy, quirks, spans))
	}
	var compacted bytes.Buffer
	err = json.Compact(&compacted, []byte(tidy))
	if err != nil || compacted.String() != tidy || !utf8.ValidString(tidy) {
		t.Fatalf("%q became %q, which is not tidy", text, tidy)
	}
	want := decode(t, text)
	if !reflect.DeepEqual(decode(t, tidy), want) || jsontest.RepeatsKey(tidy) {
		t.Fatalf("%q became %q", text, tidy)
	}
	located := make([]Span, len(spans))
	s.table.Root.Locate(tidy, 0, located)
	if !slices.Equal(spans, located) {
		t.Fatalf("%q: Scan found %v, Locate %v", text, spans, located)
	}
	for field, path := range testPaths {
		value, present := want, true
		for _, key := range path {
			object, _ := value.(map[string]any)
			value, present = object[key]
		}
		span := located[field]
		if present != (span != Span{}) || present && !reflect.DeepEqual(decode(t, tidy[span.Start:span.End]), value) {
			t.Fatalf("%q: %q is at %v", tidy, path, span)
		}
	}
}

func TestDamagedCopiesOfLearnedShapes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	s := NewScanner(NewTable(testPaths), 64)
	for i := range 1500 {
		if i%20 == 0 {
			s.shapes, s.roamer = shapes{}, nil
		}
		original := jsontest.Object(random)
		agree(t, s, original)
		agree(t, s, original)
		for range 20 {
			agree(t, s, jsontest.Damage(random, original))
		}
	}
}

func TestEveryScalarInALearnedPlace(t *testing.T) {
	s := NewScanner(NewTable(testPaths), 64)
	long := strings.Repeat("7", 30)
	for _, scalar := range strings.Fields(`1 0 00 01 -0 -01 - 1. 1.5 0.5 00.5 1.5.5 .5 1e5 1E+5 1.5e 1.e5 true tru truee
		false fals falsE null nul "" {} [] +1 : / ` + long + " " + long + "7 " + long + "77 " + long + ". " + long + "7. " + long + "7.7 0." + long) {
		agree(t, s, `{"a":`+scalar+`,"b":1,"long enough":"for vectors"}`)
		agree(t, s, `{"long enough": "for vectors", "a": `+scalar+`}`)
	}
}

func TestASecondEventTakesTheVectorPass(t *testing.T) {
	if !hasVectors {
		t.Skip("no vector pass on this CPU")
	}
	s := NewScanner(NewTable(testPaths), 64)
	agree(t, s, `{"a":{"b":"x"},"n":1,"list":[true,"y"]}`)
	second := `{"a":{"b":"naïve \"text\""},"n":-2.5e3,"list":[null,""]}`
	if end := s.shapes.match(second, make([]Span, s.table.Len())); end != len(second) {
		t.Fatalf("matched %d bytes of %d", end, len(second))
	}
}

func TestSpacedAndShuffledEventsTakeTheRoamingPass(t *testing.T) {
	if !hasVectors {
		t.Skip("no vector pass on this CPU")
	}
	s := NewScanner(NewTable(testPaths), 64)
	for _, text := range []string{`{"a": {"b": "naïve \"text\""}, "n": -2.5e3, "list": [null, {}, false, 0]}`, "{ \"list\" :\r\n[ [ ] ],\t\"n\":10.5, \"a\":{\"b\":true} }"} {
		agree(t, s, text)
		if _, quirks, _ := s.Scan(text, make([]Span, s.table.Len())); quirks&compacted == 0 {
			t.Errorf("%q was left to the plain pass", text)
		}
	}
}

func TestHugeObjects(t *testing.T) {
	s := NewScanner(NewTable(testPaths), 64)
	var members []string
	for i := range 5000 {
		members = append(members, fmt.Sprintf(`"key%d":%d`, i, i))
	}
	list := `{"a":[` + strings.Repeat("1,", 2*maxBranch) + "1]}"
	for range 2 {
		agree(t, s, "{"+strings.Join(members, ",")+`,"key4999":"again"}`)
		agree(t, s, list)
	}
}

func TestDepthLimit(t *testing.T) {
	s := NewScanner(NewTable(nil), 3)
	_, _, err := s.Scan(`{"a":[{}]}`, nil)
	if err != nil {
		t.Error(err)
	}
	_, _, err = s.Scan(`{"a":[{"b":[]}]}`, nil)
	if !errors.Is(err, DepthError(3)) {
		t.Errorf("got %v", err)
	}
}

func FuzzScan(f *testing.F) {
	f.Add(`{"a":{"b":1},"é":"x"}`, `{"a":{"b":1.5e3},"é":"\u00e9"}`)
	f.Add(`{"a":[true,"x"],"":null}`, `{"a":[false,"\xff"], "\u0061":null}`)
	f.Add(`{"a":{"a":1,"b":2},"b":[{"a":1},{"a":2}]}`, `{"b": [{"a": 0}, 1.5], "a": {"b": "x", "a": null}, "b": 1}`)
	f.Fuzz(func(t *testing.T, learned, text string) {
		s := NewScanner(NewTable(testPaths), 64)
		agree(t, s, learned)
		agree(t, s, text)
		agree(t, s, text)
	})
}

func TestEveryByteInALearnedPlace(t *testing.T) {
	s := NewScanner(NewTable(testPaths), 64)
	for _, event := range []string{`{"a":"0123456789abcdefg\u00e9\n","n":10.25,"b":false}`, `{"a": "\u00e9", "n": [10, false, {}]}`} {
		agree(t, s, event)
		for i := range len(event) {
			for b := range 256 {
				agree(t, s, event[:i]+string([]byte{byte(b)})+event[i+1:])
			}
			s.shapes, s.roamer = shapes{}, nil
			agree(t, s, event)
		}
	}
}
