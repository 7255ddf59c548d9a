package parse

import (
	"runtime"
	"strings"
	"testing"
	"unsafe"
	"weak"

	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

type picker interface {
	Pick(*value.Context, value.Value) []value.Value
}

func TestAnIdlePickerLetsGoOfItsText(t *testing.T) {
	for start, p := range map[string]picker{
		"a=":                      NewKVPicker([]scan.Path{{"a"}}, value.Null(), value.Null()),
		"CEF:0|V|P|1|7|Scan|5|a=": NewCEFPicker([]scan.Path{{"extension", "a"}}),
		"cell,":                   NewCSVPicker([]int{1}, value.Null(), value.Null(), value.Null()),
	} {
		c := newContext()
		// The second round shows that a picker is emptied again after it has been once.
		for range 2 {
			text := start + strings.Repeat("x", 1000)
			memory := weak.Make(unsafe.StringData(text))
			if !p.Pick(c, value.String(text))[0].Exists() {
				t.Fatalf("%T finds nothing", p)
			}
			c.Release(0)
			c.Shrink()
			runtime.GC()
			if memory.Value() != nil {
				t.Errorf("%T keeps its last text in memory", p)
			}
		}
		runtime.KeepAlive(p)
		runtime.KeepAlive(c)
	}
}
