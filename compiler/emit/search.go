package emit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/needles"
	"github.com/pipec-dev/pipec/runtime/literal"
)

// fewestSought is the number of values from which the `contains` and `regex` rules on a field are searched for all at
// once. With fewer, trying each is quicker.
const fewestSought = 16

// search is the routing rules on one field that are tried all at once.
type search struct {
	path model.Path
	// rules has the indexes of the rules, and values counts their texts and expressions.
	rules  []int
	values int
	// result names the variable that holds the index of the first matching rule. It is empty until that is declared.
	result string
}

// searchesOf gives the search that each rule belongs to, or nil.
func searchesOf(rules []*model.Rule) []*search {
	var all []*search
	byRule := make([]*search, len(rules))
	for i, rule := range rules {
		if rule.Type != model.Contains && rule.Type != model.Regex {
			continue
		}
		index := slices.IndexFunc(all, func(s *search) bool { return slices.Equal(s.path, rule.Field.Path) })
		if index < 0 {
			index = len(all)
			all = append(all, &search{path: rule.Field.Path})
		}
		s := all[index]
		s.rules = append(s.rules, i)
		s.values += len(rule.Values)
		byRule[i] = s
	}
	for i, s := range byRule {
		if s != nil && s.values < fewestSought {
			byRule[i] = nil
		}
	}
	return byRule
}

// searcher declares the routing.Search for some of the rules, which are numbered from first.
func (g *generator) searcher(s *search, rules []*model.Rule, first int) *jen.Statement {
	choices, uses := regexChoices(s, rules)
	var sought []jen.Code
	add := func(rule int, texts []string, more ...jen.Code) {
		settings := []jen.Code{keyed("Rule", jen.Lit(first+rule)), keyed("Literals", jen.Index().String().Values(literals(texts)...))}
		sought = append(sought, jen.Values(append(settings, more...)...))
	}
	for _, i := range s.rules {
		for _, text := range rules[i].Values {
			if rules[i].Type == model.Regex {
				add(i, rarestChoice(choices[text.Value], uses), keyed("Regex", g.pattern(text.Value)))
			} else {
				add(i, []string{text.Value})
			}
		}
	}
	initializer := jen.Qual(routingPackage, "NewSearch").Call(jen.Index().Qual(routingPackage, "Sought").Add(lines(sought...)))
	return g.constant(fmt.Sprintf("search %p %d", rules[s.rules[0]], len(s.rules)), initializer, "search")
}

// regexChoices gives the literals that each expression of a search needs, and how often each literal comes up.
func regexChoices(s *search, rules []*model.Rule) (choices map[string][]needles.Choice, uses map[string]int) {
	choices, uses = map[string][]needles.Choice{}, map[string]int{}
	for _, i := range s.rules {
		if rules[i].Type != model.Regex {
			continue
		}
		for _, text := range rules[i].Values {
			choices[text.Value] = needles.Of(text.Value, func(r rune) rune { return r })
			for _, needed := range slices.Concat(choices[text.Value]...) {
				uses[needed]++
			}
		}
	}
	return choices, uses
}

// rarestChoice gives the set of literals that a text is least likely to contain: long ones that few other expressions
// need.
func rarestChoice(choices []needles.Choice, uses map[string]int) needles.Choice {
	if len(choices) == 0 {
		return needles.Choice{""}
	}
	likelihood := func(choice needles.Choice) (sum float64) {
		for _, text := range choice {
			sum += literal.Likelihood(len(text), uses[text])
		}
		return sum
	}
	return slices.MinFunc(choices, func(a, b needles.Choice) int { return cmp.Compare(likelihood(a), likelihood(b)) })
}
