package ocsf

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/step/ocsf/schema"
	"github.com/pipec-dev/pipec/runtime/value"
)

var spanPaths = []scan.Path{
	{"class_uid"}, {"type_uid"}, {"severity"}, {"time"}, {"message"}, {"user", "name"}, {"metadata", "version"},
	{"unmapped", "source_type"}, {"r0", "f1"}, {"f2"},
}

func newWorkspace() *event.Workspace {
	w := &event.Workspace{Table: scan.NewTable(spanPaths)}
	w.Limits = value.Limits{EventSize: 1 << 20, Depth: 64}
	return w
}

// trial is a random map, with a random event for it.
type trial struct {
	*rand.Rand
	plan  Plan
	paths []scan.Path
	// values has the JSON of each field, by its slot.
	values []string
}

func pick[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }

func newTrial(random *rand.Rand) *trial {
	classes := schema.Load().Classes
	class := classes[pick(random, slices.Sorted(maps.Keys(classes)))]
	tr := &trial{Rand: random, plan: Plan{Class: class.Name, OrBaseEvent: random.IntN(2) == 0}}
	tr.paths = []scan.Path{{"source_type"}}
	tr.values = []string{""}
	tr.mapRecord(class, "", 0)
	for range 3 {
		tr.addField(tr.oddValue())
	}
	return tr
}

func (tr *trial) mapRecord(r *schema.Record, prefix string, depth int) {
	for _, a := range r.Attributes {
		path := prefix + a.Name
		isNeeded := a.Required() || slices.Contains(r.AtLeastOne, a.Name) && depth < 3 || len(r.JustOne) > 0 && r.JustOne[0] == a.Name
		if slices.Contains(Derived, path) || path == "unmapped" || !isNeeded && tr.IntN(6+20*depth) > 0 {
			continue
		}
		object := schema.Load().Objects[a.Object]
		switch {
		case object != nil && !object.Open() && depth < 3 && tr.IntN(20) > 0:
			tr.mapRecord(object, path+".", depth+1)
		case path == "metadata":
			tr.mapRecord(object, path+".", depth+1)
		case tr.IntN(5) == 0:
			tr.plan.Attributes = append(tr.plan.Attributes, Attribute{Path: path, Constant: tr.valueFor(a)})
		default:
			tr.plan.Attributes = append(tr.plan.Attributes, Attribute{Path: path, Copies: true, From: tr.addField(tr.valueFor(a))})
		}
	}
}

func (tr *trial) addField(json string) event.Slot {
	path := scan.Path{fmt.Sprint("f", len(tr.paths))}
	for tr.IntN(4) == 0 {
		path = slices.Insert(path, 0, fmt.Sprint("r", tr.IntN(3)))
	}
	tr.paths = append(tr.paths, path)
	tr.values = append(tr.values, json)
	return event.Slot(len(tr.paths) - 1)
}

func (tr *trial) valueFor(a *schema.Attribute) string {
	n := tr.IntN(60000)
	switch {
	case tr.IntN(12) == 0:
		return tr.oddValue()
	case a.Enum != nil:
		return fmt.Sprintf("%q", pick(tr.Rand, a.Enum).Value)
	case a.Type == "ip_t":
		return fmt.Sprintf(`"10.0.%d.%d"`, n/256, n%256)
	case a.Type == "timestamp_t":
		return fmt.Sprint(earliestNumber + n)
	case a.Type == "boolean_t":
		return `"true"`
	}
	return fmt.Sprintf(pick(tr.Rand, []string{`%d`, `"%d"`}), n)
}

func (tr *trial) oddValue() string {
	return fmt.Sprintf(pick(tr.Rand, []string{
		`"N/A %d"`, `"00%d"`, `-%d`, `%d.5`, `[%d,"x\"y"]`, `{"name":"n%d","type_id":1,"type":"Odd"}`, `[{"uid":%d,"name":""}]`, `{"odd":%d}`, `["",%d]`,
	}), 100000+tr.IntN(100000))
}

// draft begins on the trial's event: either written, or as changes to an empty one.
func (tr *trial) draft(w *event.Workspace, e *event.Event) *event.Draft {
	w.Adopt(e, "{}")
	d := w.NewDraft(tr.paths)
	d.Begin(e)
	d.Clear()
	for slot, json := range tr.values {
		d.Put(event.Slot(slot), value.JSON(json))
	}
	if tr.IntN(2) == 0 {
		d.Write()
	}
	return d
}

// scalars counts those in a value, by their text.
func scalars(v value.Value, counts map[string]int) {
	c := new(value.Context)
	switch v.Kind() {
	case value.KindList:
		for element := range v.Elements() {
			scalars(element, counts)
		}
	case value.KindRecord:
		var fields map[string]json.RawMessage
		_ = json.Unmarshal([]byte(c.Encode(v)), &fields) // the caller has decoded it before
		for _, field := range fields {
			scalars(value.JSON(string(field)), counts)
		}
	default:
		counts[strings.TrimSuffix(c.Format(v), ".0")]++
	}
}

func decoded(t *testing.T, text string) (record map[string]any) {
	t.Helper()
	err := json.Unmarshal([]byte(text), &record)
	if err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return record
}

func TestAMapGivesAValidEventWithEveryValue(t *testing.T) {
	const trials = 1500
	outcomes := map[string]int{}
	for seed := range uint64(trials) {
		tr, w, e := newTrial(rand.New(rand.NewPCG(seed, 1))), newWorkspace(), new(event.Event)
		NewMapper(w, tr.draft(w, e), tr.plan).Write(e, value.String("tag"))
		if w.TakeFailure() != "" {
			outcomes["failed"]++
			continue
		}
		mapped, className := decoded(t, e.JSON), tr.plan.Class
		if mapped["class_uid"] == 0.0 {
			className = "base_event"
		}
		outcomes[fmt.Sprint("base: ", className == "base_event")]++
		checkSpans(t, w, e)

		missing := map[string]int{}
		for _, json := range tr.values[1:] {
			scalars(value.JSON(json), missing)
		}
		found := map[string]int{}
		scalars(e.This(), found)
		maps.DeleteFunc(missing, func(text string, count int) bool { return found[text] >= count })
		if len(missing) > 0 || strings.Contains(w.Encode(e.This().Field("unmapped")), "{}") {
			t.Fatalf("seed %d: %v is missing from %s, or that has an emptied record", seed, missing, e.JSON)
		}

		failure := holdTo(w, e, className)
		if failure != "" {
			t.Fatalf("seed %d: %s, in %s", seed, failure, e.JSON)
		}
		checkSpans(t, w, e)
		difference := cmp.Diff(mapped, decoded(t, e.JSON))
		if difference != "" {
			t.Fatalf("seed %d: the check changed the event: %s", seed, difference)
		}
	}
	if outcomes["base: false"] < trials/4 || outcomes["base: true"] < trials/50 {
		t.Errorf("too few trials gave an event: %v", outcomes)
	}
}

// holdTo runs the step's first form on an event of which nothing is known, and gives its failure.
func holdTo(w *event.Workspace, e *event.Event, class string) string {
	d := w.NewDraft([]scan.Path{{"source_type"}, {"metadata"}, {"unmapped"}})
	d.Begin(e)
	attributes := []Attribute{{Path: "metadata", Copies: true, From: 1}, {Path: "unmapped", Copies: true, From: 2}}
	NewMapper(w, d, Plan{Class: class, Form: Open, Attributes: attributes}).Write(e, d.Get(0))
	return w.TakeFailure()
}

func checkSpans(t *testing.T, w *event.Workspace, e *event.Event) {
	t.Helper()
	var searched event.Event
	w.Adopt(&searched, e.JSON)
	if !slices.Equal(e.Spans, searched.Spans) {
		t.Fatalf("the spans are %v, and should be %v, in %s", e.Spans, searched.Spans, e.JSON)
	}
}

func TestAMapAllocatesNothing(t *testing.T) {
	w, e := newWorkspace(), new(event.Event)
	d := w.NewDraft([]scan.Path{{"source_type"}, {"t"}, {"ip"}, {"port"}})
	m := NewMapper(w, d, Plan{Class: "network_activity", Attributes: []Attribute{
		{Path: "time", Copies: true, From: 1}, {Path: "activity_id"}, {Path: "severity_id", Constant: "1"},
		{Path: "src_endpoint.ip", Copies: true, From: 2}, {Path: "src_endpoint.port", Copies: true, From: 3},
		{Path: "metadata.product.name", Constant: `"x"`},
	}})
	mark := w.Mark()
	allocations := testing.AllocsPerRun(10, func() {
		w.Release(mark)
		w.Adopt(e, `{"t":"2026-01-01T00:00:00Z","ip":"10.0.0.1","port":"N/A"}`)
		d.Begin(e)
		m.Set(1, value.Int(6))
		m.Write(e, value.String("tag"))
	})
	if allocations > 0 || w.HasFailed() {
		t.Errorf("%v allocations, and the failure %q", allocations, w.TakeFailure())
	}
}
