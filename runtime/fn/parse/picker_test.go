package parse

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

func newContext() *value.Context {
	return &value.Context{Limits: value.Limits{EventSize: 1 << 20, Depth: 64}}
}

// subject is a picker beside the function that it must agree with.
type subject struct {
	pick  func(*value.Context, value.Value) []value.Value
	whole func(*value.Context, value.Value) value.Value
	// part navigates the whole result to what a slot holds.
	part  func(whole value.Value, slot int) value.Value
	slots int
	// pieces are what random texts are made of, after prefix.
	prefix string
	pieces []string
}

func byPaths(wanted []scan.Path) func(value.Value, int) value.Value {
	return func(v value.Value, slot int) value.Value {
		for _, key := range wanted[slot] {
			v = v.Field(key)
		}
		return v
	}
}

func kvSubject(separator value.Value) subject {
	medium, long := strings.Repeat("m", 20), strings.Repeat("l", 40)
	wanted := []scan.Path{{"a"}, {"b"}, {"ab"}, {""}, {"é"}, {"\ufffd"}, {"\xff"}, {medium}, {medium + "a"}, {long}}
	return subject{
		pick:  NewKVPicker(wanted, separator, value.Null()).Pick,
		whole: func(c *value.Context, v value.Value) value.Value { return KV(c, v, separator, value.Null()) },
		part:  byPaths(wanted), slots: len(wanted),
		pieces: []string{
			" a=", " b=", " ab=", " c=", " " + medium + "=", " " + long + "=", " " + medium, "a", "b", "=", " ", `"`, `"x y"`,
			"'", `\`, ",", ";", "\t", "\x00", "é", "\xff", "\xc3", "\xa9", "1234567", long + long,
		},
	}
}

func cefSubject() subject {
	wanted := []scan.Path{
		{"cef_version"}, {"name"}, {"severity"}, {"name", "a"}, {"a"}, {"extension"},
		{"extension", "a"}, {"extension", "ab"}, {"extension", "name"}, {"extension", ""},
	}
	return subject{
		pick: NewCEFPicker(wanted).Pick, whole: CEF, part: byPaths(wanted), slots: len(wanted), prefix: "<13>CEF:0|V|P|1|",
		pieces: []string{"|", "|", "|", " a=", " ab=", " name=", "a", "b", "n", "=", " ", `\`, `"`, "\r\n", "é", "\xff", "\xc2", "\xa0"},
	}
}

func csvSubject(separator value.Value) subject {
	wanted := []int{3, 0, 1, 7, 100}
	return subject{
		pick: NewCSVPicker(wanted, separator, value.Null(), value.Null()).Pick,
		whole: func(c *value.Context, v value.Value) value.Value {
			return CSV(c, v, separator, value.Null(), value.Null())
		},
		part:   func(v value.Value, slot int) value.Value { return v.Index(wanted[slot]) },
		slots:  len(wanted),
		pieces: []string{",", ",", ",", " ", " ", `"`, `""`, `"a,b"`, "\"\r\n\"", "a", "12345678", "\r", "\n", "é", "\xc3", "\xa9"},
	}
}

func namedCSVSubject(missing value.Value) subject {
	wanted := []scan.Path{{"z"}, {"x"}, {""}, {"other"}}
	names := value.JSON(`["x","","y","z"]`)
	s := csvSubject(value.Null())
	s.pick = NewNamedCSVPicker(wanted, value.Null(), names, missing).Pick
	s.whole = func(c *value.Context, v value.Value) value.Value { return CSV(c, v, value.Null(), names, missing) }
	s.part = byPaths(wanted)
	s.slots = len(wanted)
	return s
}

func quietCSVSubject() subject {
	wanted := []scan.Path{{"y"}, {"x"}}
	names := value.JSON(`["x","y"]`)
	s := csvSubject(value.Null())
	s.pick = NewNamedCSVPickerOrNull(wanted, value.Null(), names, value.Null()).Pick
	s.whole = func(c *value.Context, v value.Value) value.Value {
		return CSVOrNull(c, v, value.Null(), names, value.Null())
	}
	s.part = byPaths(wanted)
	s.slots = len(wanted)
	return s
}

func (s subject) randomText(random *rand.Rand) string {
	text := s.prefix
	for range random.IntN(30) {
		text += s.pieces[random.IntN(len(s.pieces))]
	}
	return text
}

// check picks twice, since a picker learns from the first time.
func (s subject) check(t *testing.T, c *value.Context, input value.Value) {
	t.Helper()
	defer c.Release(c.Mark())
	whole := s.whole(c, input)
	wantFailure := c.TakeFailure()
	for range 2 {
		picked := s.pick(c, input)
		failure := c.TakeFailure()
		if failure != wantFailure || len(picked) != s.slots {
			t.Fatalf("%q: %d values and failure %q, want %d and %q", c.Format(input), len(picked), failure, s.slots, wantFailure)
		}
		for slot, got := range picked {
			want := s.part(whole, slot)
			if got.Exists() != want.Exists() || !c.Equal(got, want) {
				t.Fatalf("%q: slot %d is %q, want %q", c.Format(input), slot, c.Format(got), c.Format(want))
			}
		}
	}
}

func TestPickersAgreeWithTheirFunctions(t *testing.T) {
	subjects := map[string]subject{
		"kv": kvSubject(value.Null()), "cef": cefSubject(), "csv": csvSubject(value.Null()), "csv with spaces": csvSubject(value.String(" ")),
		"kv with commas": kvSubject(value.String(",")), "kv with spaces": kvSubject(value.String(" ")), "csv with names": namedCSVSubject(value.Null()),
		"csv without empty cells": namedCSVSubject(value.String("")), "csv or null": quietCSVSubject(),
	}
	for name, s := range subjects {
		t.Run(name, func(t *testing.T) {
			c := newContext()
			random := rand.New(rand.NewPCG(1, 2))
			for range 10000 {
				s.check(t, c, value.String(s.randomText(random)))
			}
			for _, other := range []value.Value{value.Null(), value.JSON("null"), value.Int(1), value.JSON(`"a=\"1\""`)} {
				s.check(t, c, other)
			}
		})
	}
}

func TestKVPickerOutlivesMoreKeysThanItRemembers(t *testing.T) {
	s, c := kvSubject(value.Null()), newContext()
	for i := range 8 << leadBits {
		s.check(t, c, value.String("a=1 k"+strconv.Itoa(i)+"=2 b="+strconv.Itoa(i)))
	}
}

func (s subject) fuzz(f *testing.F) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 20 {
		f.Add(s.randomText(random))
	}
	c := newContext()
	f.Fuzz(func(t *testing.T, text string) { s.check(t, c, value.String(text)) })
}

func FuzzKVPicker(f *testing.F)  { kvSubject(value.Null()).fuzz(f) }
func FuzzCEFPicker(f *testing.F) { cefSubject().fuzz(f) }
func FuzzCSVPicker(f *testing.F) { csvSubject(value.Null()).fuzz(f) }
