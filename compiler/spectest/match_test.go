package spectest

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/compiler/model"
)

// opened gives what a value fits, with `...` at the end of the part that the indexes lead to.
func opened(json string, indexes ...int) model.Expected {
	e := exactly("", json)
	part := &e
	for _, i := range indexes {
		part = &part.Parts[i]
	}
	part.IsOpen = true
	return e
}

func TestWhatFitsHasNoDifferences(t *testing.T) {
	for _, c := range []struct {
		want model.Expected
		got  string
		fits bool
	}{
		{exactly("", `{"a":1,"b":"é"}`), `{"b":"\u00e9","a":1.0}`, true},
		{exactly("", `{"a":1}`), `{"a":1,"b":2}`, false},
		{exactly("", `{"a":1}`), `{"a":"1"}`, false},
		{exactly("", `9007199254740993`), `9007199254740992`, false},
		{opened(`{"a":1}`), `{"b":2,"a":1}`, true},
		{opened(`{"a":null}`), `{"b":2}`, false},
		{opened(`{}`), `"text"`, false},
		{opened(`{"a":{"b":1}}`), `{"a":{"b":1,"c":2}}`, false},
		{opened(`{"a":{"b":1}}`, 0), `{"a":{"b":1,"c":2}}`, true},
		{opened(`{"a":{"b":1}}`, 0), `{"a":{"b":1},"c":2}`, false},
		{opened(`[{"b":1}]`, 0), `[{"b":1,"c":2}]`, true},
		{opened(`[{"b":1}]`, 0), `[{"b":1},2]`, false},
		{opened(`[1,2]`), `[1,2,3]`, true},
		{opened(`[1,2]`), `[2,1,3]`, false},
		{opened(`[1,2]`), `[1]`, false},
	} {
		found := differences(nil, c.want, c.got)
		if fits(c.want, c.got) != c.fits || (found == nil) != c.fits {
			t.Errorf("%s and %s: want a fit to be %v; the differences are %v", spell(c.want), c.got, c.fits, found)
		}
	}
}

// mostPairs tries every way to pair the events.
func mostPairs(want []model.Expected, got []string) int {
	if len(want) == 0 {
		return 0
	}
	most := mostPairs(want[1:], got)
	for j, event := range got {
		if fits(want[0], event) {
			most = max(most, 1+mostPairs(want[1:], slices.Delete(slices.Clone(got), j, j+1)))
		}
	}
	return most
}

func TestAsManyEventsArePairedAsCanBe(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	event := func() string {
		var fields []string
		for _, key := range []string{"a", "b", "c"} {
			if random.IntN(2) == 0 {
				fields = append(fields, fmt.Sprintf(`"%s":1`, key))
			}
		}
		return "{" + strings.Join(fields, ",") + "}"
	}
	for range 1000 {
		var want []model.Expected
		var got []string
		for range 5 {
			e := exactly("", event())
			e.IsOpen = random.IntN(4) > 0
			want = append(want, e)
			got = append(got, event())
		}
		missing, extra := pairOff(want, got)
		left := len(want) - mostPairs(want, got)
		if len(missing) != left || len(extra) != left {
			t.Fatalf("%v and %v leave %d and %d, want %d", want, got, len(missing), len(extra), left)
		}
	}
}

func TestAGoldenFileIsReadAsEditorsSaveIt(t *testing.T) {
	read := func(text string) (model.Expectation, error) {
		path := filepath.Join(t.TempDir(), "out.ndjson")
		err := os.WriteFile(path, []byte(text), 0o600)
		if err != nil {
			t.Fatal(err)
		}
		return withGoldenEvents(model.Expectation{File: &model.Text{Value: path}})
	}
	for _, text := range []string{"{\"a\":1}\n2\n", "\ufeff{ \"a\": 1 }\r\n\r\n2", "{\"a\":1}\r2\r"} {
		expectation, err := read(text)
		missing, extra := pairOff(expectation.Events, []string{`2`, `{"a":1}`})
		if err != nil || len(missing)+len(extra) > 0 {
			t.Errorf("%q gives %v, %v", text, expectation.Events, err)
		}
	}
	_, err := read("{}\n\n<<<<<<< HEAD\n")
	if err == nil || !strings.Contains(err.Error(), "out.ndjson:3: ") {
		t.Errorf("got %v", err)
	}
}
