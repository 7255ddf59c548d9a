package admin

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/runtime/telemetry"
)

// placesInFlow numbers the components so that each comes after all that feed it, and a chain stays together.
// Components that are no source and have no feeder, such as tables, come last.
func placesInFlow(components []telemetry.ComponentStatus) map[string]int {
	next := map[string][]string{}
	unplacedFeeders := map[string]int{}
	for _, c := range components {
		next[c.Name] = inNaturalOrder(c.Next)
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
	for _, name := range slices.Concat(inNaturalOrder(sources), inNaturalOrder(others)) {
		place(name)
	}
	return places
}

var digits = regexp.MustCompile(`\d+`)

// inNaturalOrder sorts names with their numbers by value, so that tenant_2 comes before tenant_10.
func inNaturalOrder(names []string) []string {
	padded := map[string]string{}
	for _, name := range names {
		padded[name] = digits.ReplaceAllStringFunc(name, func(number string) string { return fmt.Sprintf("%020s", number) })
	}
	return slices.SortedFunc(slices.Values(names), func(a, b string) int {
		return cmp.Or(cmp.Compare(padded[a], padded[b]), cmp.Compare(a, b))
	})
}
