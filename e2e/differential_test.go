package e2e_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

// The reference works on plain maps, with nil, bool, int, string and record as its values.
type record = map[string]any

// failure is what the reference panics with where the program makes a dead letter.
type failure struct{}

type expression struct {
	text string
	on   func(record) any
}

type step struct {
	text string
	// on edits the event, and reports whether it goes on.
	on func(record) bool
}

type dice struct{ *rand.Rand }

func (d dice) path() string { return []string{"a", "b", "c", "r.a", "r.b", "s.a"}[d.IntN(6)] }

func (d dice) scalar() any {
	return []any{nil, 0, 1, -7, 12, "", "x", "Éa\"", "12", true, false}[d.IntN(11)]
}

func (d dice) event(depth int) record {
	event := record{}
	for _, key := range []string{"a", "b", "c", "r", "s"} {
		if roll := d.IntN(6); key > "c" && roll < 4 && depth > 0 {
			event[key] = d.event(depth - 1)
		} else if roll < 5 {
			event[key] = d.scalar()
		}
	}
	return event
}

// place gives the record that holds a path's last key, which is nil if there is none.
func place(event record, path string) (record, string) {
	parent, key, isNested := strings.Cut(path, ".")
	if !isNested {
		return event, path
	}
	inner, _ := event[parent].(record)
	return inner, key
}

func field(path string) expression {
	return expression{path, func(event record) any { holder, key := place(event, path); return holder[key] }}
}

func need[T any](v any) T {
	typed, ok := v.(T)
	if !ok {
		panic(failure{})
	}
	return typed
}

func attempt[T any](f func() T) (result T, ok bool) {
	defer func() {
		if cause := recover(); cause != nil && cause != (failure{}) {
			panic(cause)
		}
	}()
	return f(), true
}

func (d dice) value(depth int) expression {
	if depth == 0 {
		return field(d.path())
	}
	x, y, p, test := d.value(depth-1), d.value(depth-1), field(d.path()), d.condition(depth-1)
	unlessNull := func(f func(v any) any) func(record) any {
		return func(e record) any {
			if v := p.on(e); v != nil {
				return f(v)
			}
			return nil
		}
	}
	return []expression{
		x, test,
		{"(" + p.text + " * 3 - 1)", unlessNull(func(v any) any { return need[int](v)*3 - 1 })},
		{"lower(" + p.text + ")", unlessNull(func(v any) any { return strings.ToLower(need[string](v)) })},
		{"(" + test.text + " ? " + x.text + " : " + y.text + ")", func(e record) any { return map[any]expression{true: x, false: y}[test.on(e)].on(e) }},
		{"(" + x.text + " ?? " + y.text + ")", func(e record) any {
			if v, _ := attempt(func() any { return x.on(e) }); v != nil {
				return v
			}
			return y.on(e)
		}},
	}[d.IntN(6)]
}

func (d dice) condition(depth int) expression {
	path := d.path()
	p, q := field(path), field(d.path())
	choices := []expression{
		{p.text + " == " + q.text, func(e record) any { return encoded(p.on(e)) == encoded(q.on(e)) }},
		{p.text + " < 5", func(e record) any { n, ok := p.on(e).(int); return ok && n < 5 }},
		{p.text + " in [1, 'x']", func(e record) any { return p.on(e) == 1 || p.on(e) == "x" }},
		{p.text + " startsWith 'É'", func(e record) any { s, _ := p.on(e).(string); return strings.HasPrefix(s, "É") }},
		{"has(" + path + ")", func(e record) any { holder, key := place(e, path); _, has := holder[key]; return has }},
	}
	if depth > 0 {
		x, y := d.condition(depth-1), d.condition(depth-1)
		choices = append(choices,
			expression{x.text + " or " + y.text, func(e record) any { return x.on(e) == true || y.on(e) == true }},
			expression{"not " + x.text + " and " + y.text, func(e record) any { return x.on(e) == false && y.on(e) == true }})
	}
	chosen := choices[d.IntN(len(choices))]
	return expression{"(" + chosen.text + ")", chosen.on}
}

func put(event record, path string, v any) {
	if holder, key := place(event, path); v == nil {
		delete(holder, key)
	} else if holder != nil {
		holder[key] = v
	} else {
		event[path[:1]] = record{key: v}
	}
}

func (d dice) step() step {
	path, test, x, y := d.path(), d.condition(2), d.value(2), d.value(1)
	return []step{
		{fmt.Sprintf(`{where: "not %s or not has(c)"}`, test.text), func(e record) bool { _, has := e["c"]; return test.on(e) == false || !has }},
		{fmt.Sprintf(`{drop: [%q]}`, path), func(e record) bool { put(e, path, nil); return true }},
		{fmt.Sprintf(`{set: {%q: %q, z: %q}}`, path, x.text, y.text), func(e record) bool {
			first, second := x.on(e), y.on(e)
			put(e, path, first)
			put(e, "z", second)
			return true
		}},
		{fmt.Sprintf(`{if: %q, then: [{set: %q: %q}]}`, test.text, path, y.text), func(e record) bool {
			if test.on(e) == true {
				put(e, path, y.on(e))
			}
			return true
		}},
	}[d.IntN(4)]
}

func encoded(v any) string {
	text, _ := json.Marshal(v)
	return string(text)
}

func TestGeneratedCodeAgreesWithAPlainReference(t *testing.T) {
	t.Parallel()
	const pipelines, events = 150, 200
	d, head := dice{rand.New(rand.NewPCG(1, 0))}, `sources: in: driver: "stdin"
sinks: out: driver: "stdout"
pipelines: a: [{from: "in"}, %s {to: "out"}]`
	var forks string
	var input, want []string
	for i := range events {
		input = append(input, encoded(dice{rand.New(rand.NewPCG(2, uint64(i)))}.event(1)))
	}
	want, failures := append(want, input...), 0
	for id := 0; id < pipelines; {
		steps := []step{d.step(), d.step(), d.step()}
		fork := fmt.Sprintf(`{fork: [%s, %s, %s, {set: id: %d}, {to: "out"}]},`+"\n", steps[0].text, steps[1].text, steps[2].text, id)
		if !IsValid(t, fmt.Sprintf(head, fork)) {
			continue
		}
		for i := range events {
			e := dice{rand.New(rand.NewPCG(2, uint64(i)))}.event(1)
			if passes, ok := attempt(func() bool { return steps[0].on(e) && steps[1].on(e) && steps[2].on(e) }); !ok {
				failures++
			} else if e["id"] = id; passes {
				want = append(want, encoded(e))
			}
		}
		forks, id = forks+fork, id+1
	}
	p := Build(t, fmt.Sprintf(head, forks))
	run := p.Run(strings.NewReader(Text(input)))
	got := run.Lines()
	for i, line := range got {
		var event record
		Must(t, json.Unmarshal([]byte(line), &event))
		got[i] = encoded(event)
	}
	if EqualUnordered(t, got, want); len(p.Lines(DeadLetters)) != failures || failures == 0 {
		t.Errorf("got %d dead letters, want %d", len(p.Lines(DeadLetters)), failures)
	}
}
