package event_test

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/jsontest"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

var paths = []scan.Path{{"a"}, {"b"}, {"a", "b"}, {"a", "b", "c"}, {"c", "é"}, {""}, {`q"q`, "a"}}

func decode[T any](t *testing.T, text string) (decoded T) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&decoded); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return decoded
}

// parent walks a decoded event as an edit does. It gives nil where there is no record and none is created.
func parent(record map[string]any, path scan.Path, create bool) map[string]any {
	for _, key := range path[:len(path)-1] {
		child, ok := record[key].(map[string]any)
		if !ok && create {
			child = map[string]any{}
			record[key] = child
		}
		record = child
	}
	return record
}

func FuzzEditsMatchAMapAndKeepTheSpansOfAFreshScan(f *testing.F) {
	for seed := range uint64(2000) {
		f.Add(seed)
	}
	table := scan.NewTable(paths)
	f.Fuzz(func(t *testing.T, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 0))
		w := event.Workspace{Table: table}
		w.Limits = value.Limits{EventSize: 1 << 20, Depth: 64}
		var e, fresh event.Event
		input := jsontest.Object(random)
		if _, err := w.Scan(&e, input); err != nil {
			t.Fatal(err)
		}
		want := decode[map[string]any](t, input)
		for range 6 {
			field, before := random.IntN(len(paths)), e.JSON
			path := paths[field]
			switch random.IntN(4) {
			case 0:
				w.Edit(&e).Drop(scan.Field(field))
				delete(parent(want, path, false), path[len(path)-1])
			case 1:
				text := jsontest.Object(random)
				w.Merge(&e, w.Sniff(text))
				for key, member := range decode[map[string]any](t, text) {
					want[key] = member
				}
			default:
				text := jsontest.Value(random)
				w.Edit(&e).Put(scan.Field(field), w.Sniff(text))
				parent(want, path, true)[path[len(path)-1]] = decode[any](t, text)
			}
			_, err := w.Scan(&fresh, e.JSON)
			if err != nil || fresh.JSON != e.JSON || !slices.Equal(fresh.Spans, e.Spans) || !reflect.DeepEqual(decode[map[string]any](t, e.JSON), want) {
				t.Fatalf("%s became %s at %q: spans %v, fresh %v, want %v (%v)", before, e.JSON, path, e.Spans, fresh.Spans, want, err)
			}
		}
	})
}
