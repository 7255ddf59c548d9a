package diag

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Owner is the component that a place belongs to, where several are generated from the same text.
type Owner struct {
	// Section is a key of the spec, such as "pipelines".
	Section, Name string
}

// withOwners merges diagnostics that differ only in their owners into one, whose message names the owners.
func withOwners(alike List) Diagnostic {
	const mostShown = 5
	d := alike[0]
	var names []string
	for _, each := range alike {
		if each.Pos.Owner.Section == d.Pos.Owner.Section {
			names = append(names, strconv.Quote(each.Pos.Owner.Name))
		}
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	owner := d.Pos.Owner
	singular := strings.TrimSuffix(owner.Section, "s")
	d.Pos.Owner = Owner{}
	isNamed := strings.Contains(d.Message, singular+" "+names[0]) || strings.Contains(d.Message, owner.Section+"."+owner.Name)
	switch {
	case owner.Section == "" || len(names) == 1 && isNamed:
	case len(names) == 1:
		d.Message += fmt.Sprintf(" (in the %s %s)", singular, names[0])
	case len(names) <= mostShown:
		d.Message += fmt.Sprintf(" (in the %s %s)", owner.Section, strings.Join(names, ", "))
	default:
		d.Message += fmt.Sprintf(" (in the %s %s and %d more)", owner.Section, strings.Join(names[:mostShown], ", "), len(names)-mostShown)
	}
	return d
}
