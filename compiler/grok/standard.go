package grok

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
	"sync"
)

// standardText has a name, a space and a pattern on each line. In it, %{@Name} is a guard or a token of
// runtime/pattern, and a name that begins with _ is only a part of others.
//
//go:embed standard.txt
var standardText string

var standard = sync.OnceValue(func() map[string]string {
	patterns := map[string]string{}
	for line := range strings.Lines(standardText) {
		name, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		if name != "" && name != "#" {
			patterns[name] = text
		}
	}
	return patterns
})

// Names gives the names of the standard patterns, sorted.
func Names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(standard())), func(name string) bool { return name[0] == '_' })
}
