package emit

import (
	"fmt"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/compiler/ir"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/sigma"
	"github.com/pipec-dev/pipec/compiler/sigmadata"
	"github.com/pipec-dev/pipec/compiler/types"
)

func (s *scope) detect(b *block, detect *ir.Detect) {
	step := detect.Step
	detector := s.keep(s.newDetector(step), "alerts")
	b.add(jen.Id(detector).Dot("Begin").Call(append([]jen.Code{jen.Id("e"), s.value(detect.Tag)}, s.values(detect.Given)...)...))
	if step.Probe != nil {
		verdicts := jen.Id(detector).Dot("Verdicts").Call(s.selectionNames(step.Rules), jen.Lit(len(detect.Given)))
		b.add(s.qual("trial", "Probe").Call(jen.Lit(step.Probe.Number), jen.Id("e"), verdicts))
	}
	b.add(jen.For(jen.Id(detector).Dot("Next").Call()).Block(s.statements(detect.Body, jen.Continue(), true)...))
}

// newDetector declares a step's rules, once for all the steps that have the same, and gives a worker's Detector.
func (s *scope) newDetector(step *model.Sigma) jen.Code {
	data := sigmadata.Encode(step.Rules, step.Given())
	rules := s.constant("sigma rules "+data, s.qual("step/sigma", "MustLoad").Call(jen.Id("`"+data+"`")), "sigma", "rules")
	var texts []jen.Code
	for _, rule := range step.Rules.Rules {
		texts = append(texts, raw(describeRule(rule)))
	}
	descriptions := s.constant(fmt.Sprintf("sigma descriptions %p", step.Rules), jen.Index().String().Add(lines(texts...)), "sigma", "descriptions")
	workspace, component := jen.Op("&").Id("w").Dot("Workspace"), jen.Id("w").Dot("Component").Dot("Component")
	return s.qual("step/detect", "New").Call(workspace, component, rules, descriptions)
}

// describeRule gives the JSON that stands for a rule in its alerts.
func describeRule(rule *sigma.Rule) string {
	orNull := func(text string) string {
		if text == "" {
			return "null"
		}
		return types.Quote(text)
	}
	var tags []string
	for _, tag := range rule.Tags {
		tags = append(tags, types.Quote(tag))
	}
	return fmt.Sprintf(`{"id":%s,"title":%s,"level":%s,"author":%s,"tags":[%s]}`,
		orNull(rule.ID), types.Quote(rule.Title), orNull(rule.Level), orNull(rule.Author), strings.Join(tags, ","))
}

func (s *scope) selectionNames(set *sigma.Set) jen.Code {
	var rules []jen.Code
	for _, rule := range set.Rules {
		var names []string
		for _, selection := range rule.Selections {
			names = append(names, selection.Name)
		}
		rules = append(rules, jen.Values(literals(names)...))
	}
	return s.constant(fmt.Sprintf("sigma selections %p", set), jen.Index().Index().String().Add(lines(rules...)), "sigma", "selections")
}
