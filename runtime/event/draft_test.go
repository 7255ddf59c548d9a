package event_test

import (
	"encoding/json"
	"maps"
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
	err := decoder.Decode(&decoded)
	if err != nil {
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

// tables give spans to all of the paths, to some, and to none.
var tables = []*scan.Table{scan.NewTable(paths), scan.NewTable([]scan.Path{{"a", "b"}, {"c"}}), scan.NewTable(nil)}

func newWorkspace(table *scan.Table) *event.Workspace {
	w := &event.Workspace{Table: table}
	w.Limits = value.Limits{EventSize: 1 << 20, Depth: 64}
	return w
}

// editor makes the same random changes as any other of its seed.
type editor struct {
	w      *event.Workspace
	draft  *event.Draft
	event  event.Event
	random *rand.Rand
	want   map[string]any
}

func (d *editor) change(t *testing.T) {
	t.Helper()
	slot := event.Slot(d.random.IntN(len(paths)))
	path := paths[slot]
	key := path[len(path)-1]
	switch d.random.IntN(12) {
	case 0, 1, 2:
		d.draft.Drop(slot)
		delete(parent(d.want, path, false), key)
	case 3:
		text := jsontest.Object(d.random)
		d.draft.Write()
		d.w.Merge(&d.event, d.w.Sniff(text))
		d.draft.Begin(&d.event)
		maps.Copy(d.want, decode[map[string]any](t, text))
	case 4, 5:
		got := d.draft.Get(slot)
		want, exists := parent(d.want, path, false)[key]
		if got.Exists() != exists || !reflect.DeepEqual(decode[any](t, d.w.Encode(got)), want) {
			t.Fatalf("%q is %s, not %v", path, d.w.Encode(got), want)
		}
	default:
		text := jsontest.Value(d.random)
		d.draft.Put(slot, d.w.Sniff(text))
		parent(d.want, path, true)[key] = decode[any](t, text)
	}
}

// edit gives the JSON of some events in a row, each written after every so many changes.
func edit(t *testing.T, seed uint64, table *scan.Table, changesPerWrite int) (results []string) {
	t.Helper()
	w := newWorkspace(table)
	d := &editor{w: w, draft: w.NewDraft(paths), random: rand.New(rand.NewPCG(seed, 0))}
	for range 3 {
		input := jsontest.Object(d.random)
		_, err := w.Scan(&d.event, input)
		if err != nil {
			t.Fatal(err)
		}
		d.want = decode[map[string]any](t, input)
		d.draft.Begin(&d.event)
		for range 12 / changesPerWrite {
			for range changesPerWrite {
				d.change(t)
			}
			d.draft.Write()
			e, fresh := d.event, event.Event{}
			_, err = w.Scan(&fresh, e.JSON)
			if err != nil || fresh.JSON != e.JSON || !slices.Equal(fresh.Spans, e.Spans) || !reflect.DeepEqual(decode[map[string]any](t, e.JSON), d.want) {
				t.Fatalf("%s became %s: spans %v, fresh %v, want %v (%v)", input, e.JSON, e.Spans, fresh.Spans, d.want, err)
			}
		}
		results = append(results, d.event.JSON)
	}
	return results
}

func FuzzDraftsMatchAMapAndKeepTheSpansOfAFreshScan(f *testing.F) {
	for seed := range uint64(500) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		oneByOne := edit(t, seed, tables[0], 1)
		for _, table := range tables {
			if atOnce := edit(t, seed, table, 12); !slices.Equal(atOnce, oneByOne) {
				t.Fatalf("one write gives %s, and a write after each change %s", atOnce, oneByOne)
			}
		}
	})
}

func TestADraftFailsOnlyIfItGrowsPastTheLimit(t *testing.T) {
	for limit, fails := range map[int]bool{12: true, 13: false} {
		w := newWorkspace(tables[0])
		w.Limits.EventSize = limit
		var e event.Event
		w.Adopt(&e, `{"a":1}`)
		draft := w.NewDraft(paths)
		draft.Begin(&e)
		draft.Put(1, value.Int(2))
		draft.Write()
		if w.HasFailed() != fails {
			t.Errorf("with a limit of %d, the event is %s", limit, e.JSON)
		}
	}
}

func TestALineIsWrittenWhateverItsEscapesComeTo(t *testing.T) {
	w := newWorkspace(tables[0])
	w.Limits.EventSize = 8
	var e event.Event
	w.AdoptLine(&e, "\"\x01\xff")
	w.TagLine(value.JSON(`"x"`))
	draft := w.NewDraft(nil)
	draft.Begin(&e)
	draft.Write()
	if want := `{"message":"\"\u0001` + "\ufffd" + `","source_type":"x"}`; e.JSON != want {
		t.Errorf("got %s, want %s", e.JSON, want)
	}
}

// lonePaths has mostly fields that lie in no other, for which an empty Draft only takes notes.
var lonePaths = []scan.Path{{"a", "b", "c"}, {"a", "b", "d"}, {"a", "x"}, {"b"}, {"c", "é"}, {"message"}, {"n"}, {"n", "m"}}

// TestAnEmptyDraftWritesWhatAnEmptyEventBecomes goes on until the layouts have used up their room.
func TestAnEmptyDraftWritesWhatAnEmptyEventBecomes(t *testing.T) {
	w := newWorkspace(scan.NewTable([]scan.Path{{"a", "b"}, {"a", "x", "a"}, {"b"}, {"c", "é"}}))
	cleared, plain := w.NewDraft(lonePaths), w.NewDraft(lonePaths)
	random := rand.New(rand.NewPCG(1, 0))
	for range 30_000 {
		var got, want event.Event
		w.Adopt(&got, `{"b":0,"z":1}`)
		cleared.Begin(&got)
		cleared.Clear()
		w.Adopt(&want, `{}`)
		plain.Begin(&want)
		for range random.IntN(8) {
			slot := event.Slot(random.IntN(len(lonePaths)))
			if w.Encode(cleared.Get(slot)) != w.Encode(plain.Get(slot)) {
				t.Fatalf("%q is %s, not %s", lonePaths[slot], w.Encode(cleared.Get(slot)), w.Encode(plain.Get(slot)))
			}
			change := []func(*event.Draft, event.Slot, value.Value){(*event.Draft).Set, (*event.Draft).Put}[random.IntN(2)]
			v := value.If(random.IntN(4) == 0, value.JSON("null"), w.Sniff(jsontest.Value(random)))
			change(cleared, slot, v)
			change(plain, slot, v)
		}
		cleared.Write()
		plain.Write()
		if got.JSON != want.JSON || !slices.Equal(got.Spans, want.Spans) {
			t.Fatalf("got %s with spans %v, want %s with %v", got.JSON, got.Spans, want.JSON, want.Spans)
		}
		w.Release(event.Mark{})
	}
}
