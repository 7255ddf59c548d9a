package admin

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/runtime/telemetry"
)

// InOrder gives components as an operator reads them: those in trouble first, and then in the order of flow.
func InOrder(components []telemetry.ComponentStatus) []telemetry.ComponentStatus {
	place := placesInFlow(components)
	return slices.SortedStableFunc(slices.Values(components), func(a, b telemetry.ComponentStatus) int {
		return cmp.Or(cmp.Compare(severity(b), severity(a)), cmp.Compare(place[a.Name], place[b.Name]))
	})
}

// severity ranks a fault above what may be only its effect.
func severity(c telemetry.ComponentStatus) int {
	switch {
	case c.Stalled || c.Error != "":
		return 2
	case len(c.Warnings) > 0 || len(c.Lost) > 0 || c.Reading && c.Blocked:
		return 1
	}
	return 0
}

// placesInFlow numbers the components so that each comes after all that feed it, and a chain stays together.
// What nothing feeds and is no source, such as a table, comes last.
func placesInFlow(components []telemetry.ComponentStatus) map[string]int {
	next := map[string][]string{}
	unplacedFeeders := map[string]int{}
	for _, c := range components {
		next[c.Name] = slices.Sorted(slices.Values(c.Next))
		for _, name := range c.Next {
			unplacedFeeders[name]++
		}
	}
	var sources, others []string
	for _, c := range components {
		if strings.HasPrefix(c.Name, "sources.") {
			sources = append(sources, c.Name)
		} else if unplacedFeeders[c.Name] == 0 {
			others = append(others, c.Name)
		}
	}
	slices.Sort(sources)
	slices.Sort(others)

	places := map[string]int{}
	var place func(name string)
	place = func(name string) {
		places[name] = len(places)
		for _, fed := range next[name] {
			unplacedFeeders[fed]--
			if unplacedFeeders[fed] == 0 {
				place(fed)
			}
		}
	}
	for _, name := range slices.Concat(sources, others) {
		place(name)
	}
	return places
}
