package types_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
	"github.com/pipec-dev/pipec/runtime/value"
)

func mustLoad(t *testing.T, source string) *model.Shape {
	t.Helper()
	shape, reason := loadEvent(t, imports+source+"\n")
	if shape == nil {
		t.Fatal(reason)
	}
	return shape
}

func TestWhatOneTopicProvesOfAnother(t *testing.T) {
	for _, each := range []struct {
		from, to string
		isProved bool
	}{
		{`a: uint8`, `a: uint16`, true},
		{`a: uint16`, `a: uint8`, false},
		{`a: >0`, `a: >=0`, true},
		{`a: >=0`, `a: >0`, false},
		{`a: int & >0 | "any"`, `a: int & >0 | "any"`, true},
		{`a: =~"^x" | "-"`, `a: =~"^x" | "-"`, true},
		{`a: =~"^x" | "-"`, `a: =~"^y" | "-"`, false},
		{`a: "tcp" | uint8`, `a: string | int`, true},
		{`a: "tcp" | "udp"`, `a: =~"^t" | =~"^u"`, true},
		{`a?: net.IP`, `a?: net.IP`, true},
		{`a?: string`, `a?: net.IP`, false},
		{`a?: string`, `a: string | null`, false},
		{`a: {b: int}`, `a: {b: int, ...} | {c: int, ...}`, true},
		{`k: "web"`, `k: string, if k == "dns" {q: string}`, true},
		{`k: "dns"`, `k: string, if k != "dns" {q: string}`, true},
		{`k: string, q: string`, `k: string, if k == "dns" {q: string}`, true},
		{`k: string`, `k: string, if k == "dns" {q: string}`, false},
		{`k: string, if k == "dns" {q: string}`, `q?: string`, false},
		{`a_port: int`, `[=~"_port$"]: int`, false},
	} {
		from := types.FromShape(mustLoad(t, "#Event: {"+each.from+"}"), types.Missing(new(types.Cause)).Assume())
		left, _ := from.Prove(mustLoad(t, "#Event: {"+each.to+"}"))
		if each.isProved != (left == nil) {
			t.Errorf("{%s} proves {%s}: got %v", each.from, each.to, left == nil)
		}
	}
}

// Written out, this type would have 2^200 fields.
func TestSharedDefinitionsAreReadOnce(t *testing.T) {
	const count = 200
	var source strings.Builder
	for i := range count {
		fmt.Fprintf(&source, "#D%d: {id?: 1 | 2, left?: #D%d, right?: [...#D%[2]d]}\n", i, (i+1)%count)
	}
	shape := mustLoad(t, source.String()+"#Event: #D0")
	declared := types.FromShape(shape, types.Any)
	left, _ := declared.Prove(shape)
	if left != nil {
		t.Error("a type does not prove itself")
	}
	left, _ = declared.Prove(mustLoad(t, source.String()+"#Event: #D0"))
	deep := strings.Repeat(`{"left":`, 2*count) + `{"id":3}` + strings.Repeat("}", 2*count)
	if !strings.HasSuffix(violation(left, deep), "left.id is not one of [1,2]") {
		t.Error("the end of a deep event is not tested")
	}
}

func TestAnEventThatFitsAllocatesNothing(t *testing.T) {
	shape := mustLoad(t, `#Event: {a: =~"^x" | =~"^y", b: {c: int, ...} | {d: net.IPv4, ...}, e: [int, ...int] & list.UniqueItems, k: int, if k != 1 {f: time.Time}, [=~"^z"]: int}`)
	event := value.JSON(`{"a":"y","b":{"d":"192.0.2.1"},"e":[1,2],"k":2,"f":"2026-01-02T03:04:05Z","z":1}`)
	declared := runtimeType(shape, map[*model.Shape]*value.Type{})
	var context value.Context
	allocations := testing.AllocsPerRun(10, func() {
		if context.Violation(event, declared, event.Field) != "" {
			t.Error("the event does not fit")
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}
