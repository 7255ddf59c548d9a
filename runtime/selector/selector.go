// Package selector reads and applies Kubernetes label selectors, in the syntax of kubectl's --selector.
package selector

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Selector is requirements that must all hold. An empty one selects everything.
type Selector []requirement

// requirement holds if the label is there, with one of the values if there are any. isNegated turns that round.
type requirement struct {
	key       string
	values    []string
	isNegated bool
}

const (
	name = `[A-Za-z0-9](?:[-\w.]*[A-Za-z0-9])?`
	key  = `((?:[a-z0-9][-a-z0-9.]*/)?` + name + `)`
	// item is a value, which may be empty, with the blanks around it.
	item = `\s*(?:` + name + `)?\s*`
)

var (
	// term matches the text up to the next comma that is not between brackets.
	term       = regexp.MustCompile(`^(?:[^,(]|\([^)]*\)?)*`)
	existence  = regexp.MustCompile(`^(!?)\s*` + key + `$`)
	equality   = regexp.MustCompile(`^` + key + `\s*(==?|!=)(` + item + `)$`)
	membership = regexp.MustCompile(`^` + key + `\s+(in|notin)\s*\((` + item + `(?:,` + item + `)*)\)$`)
)

// Parse reads a selector such as "app=web,tier notin (cache,db),!canary".
func Parse(text string) (Selector, error) {
	if text == "" {
		return nil, nil
	}
	var selector Selector
	for {
		first := term.FindString(text)
		parsed, err := parseRequirement(strings.TrimSpace(first))
		if err != nil {
			return nil, err
		}
		selector = append(selector, parsed)
		if first == text {
			return selector, nil
		}
		text = text[len(first)+len(","):]
	}
}

func parseRequirement(text string) (requirement, error) {
	parts := existence.FindStringSubmatch(text)
	if parts != nil {
		return requirement{key: parts[2], isNegated: parts[1] == "!"}, nil
	}
	parts = equality.FindStringSubmatch(text)
	if parts == nil {
		parts = membership.FindStringSubmatch(text)
	}
	if parts == nil {
		return requirement{}, fmt.Errorf("%q is no requirement on a label", text)
	}
	parsed := requirement{key: parts[1], isNegated: parts[2] == "!=" || parts[2] == "notin"}
	for value := range strings.SplitSeq(parts[3], ",") {
		parsed.values = append(parsed.values, strings.TrimSpace(value))
	}
	return parsed, nil
}

// Matches reports whether labels meet every requirement.
func (s Selector) Matches(labels map[string]string) bool {
	for _, r := range s {
		value, exists := labels[r.key]
		isAmong := exists && (r.values == nil || slices.Contains(r.values, value))
		if isAmong == r.isNegated {
			return false
		}
	}
	return true
}
