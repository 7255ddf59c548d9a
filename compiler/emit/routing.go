package emit

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/compiler/explain"
	"github.com/pipec-dev/pipec/compiler/model"
)

// routing gives the routing.Rules of a source. There is a route for each rule, and a last one for the records that no
// rule takes.
func (g *generator) routing(source *model.Source) jen.Code {
	var rules []*model.Rule
	var fallback *model.Choice
	if source.SourceType != nil {
		fallback = &model.Choice{Text: *source.SourceType}
	} else if source.Routing != nil {
		rules = source.Routing.Rules
		fallback = source.Routing.Default
	}
	var routes, conditions, labels []jen.Code
	for i, rule := range rules {
		routes = append(routes, jen.Lit(i).Op(":").Add(g.route(source, &rule.SourceType)))
		conditions = append(conditions, jen.Lit(i).Op(":").Lit(briefCondition(rule)))
	}
	routes = append(routes, jen.Lit(len(rules)).Op(":").Add(g.route(source, fallback)))
	settings := []jen.Code{
		keyed("Tag", g.field(model.Path{{Key: "source_type"}})),
		keyed("Routes", jen.Index().Qual(routingPackage, "Route").Add(lines(routes...))),
	}
	if conditions != nil {
		settings = append(settings, keyed("Conditions", jen.Index().String().Add(lines(conditions...))))
	}
	names := source.BoundTypes()
	for _, parser := range g.plan.Spec.Parsers {
		if fallback == nil && !slices.Contains(names, parser.Name) {
			names = append(names, parser.Name)
		}
	}
	for _, name := range names {
		labels = append(labels, g.route(source, &model.Choice{Text: model.Text{Value: name}}))
	}
	if labels != nil {
		settings = append(settings, keyed("Labels", jen.Index().Qual(routingPackage, "Route").Add(lines(labels...))))
	}
	settings = append(settings, g.ruleFunctions(source, rules)...)
	return jen.Qual(routingPackage, "Rules").Add(lines(settings...))
}

// ruleFunctions gives the settings with the functions that try the rules. The rules before the first that reads a
// record's content are tried once for a whole input, and the rest for each record.
func (g *generator) ruleFunctions(source *model.Source, rules []*model.Rule) (settings []jen.Code) {
	byContent := slices.IndexFunc(rules, func(rule *model.Rule) bool {
		field := rule.Field.Path[0].Key
		return field == "message" || field == "stream" && source.ReadsPods()
	})
	switch {
	case byContent > 0:
		settings = append(settings, keyed("ByName", g.byName(source, byContent, jen.Qual(routingPackage, "Undecided"))))
	case byContent < 0 && len(rules) > 0:
		settings = append(settings, keyed("ByName", g.byName(source, len(rules), jen.Lit(len(rules)))))
	}
	if byContent >= 0 {
		settings = append(settings, keyed("ByContent", g.byContent(source, byContent)))
	}
	return settings
}

// briefCondition gives a rule's condition for the status page. Of a long list, it has only the first values.
func briefCondition(rule *model.Rule) string {
	const shown = 4
	if len(rule.Values) <= shown {
		return explain.Condition(rule)
	}
	brief := *rule
	brief.Values = rule.Values[:shown]
	return fmt.Sprintf("%s or %d more", explain.Condition(&brief), len(rule.Values)-shown)
}

// route gives the routing.Route for a source type, with its parser. With a nil choice, a record keeps its sender's
// label.
func (g *generator) route(source *model.Source, choice *model.Choice) jen.Code {
	if choice == nil {
		return jen.Values(keyed("KeepsLabel", jen.True()))
	}
	if choice.Discard {
		return jen.Values(keyed("Discard", jen.True()))
	}
	settings := []jen.Code{keyed("SourceType", jen.Lit(choice.Value))}
	if parser := g.parsers[choice.Value]; parser != nil {
		own, isOwn := parserDecoding(source, parser)
		if isOwn {
			settings = append(settings, keyed("Format", g.decoder(own)))
		}
		if source.TakesEncodingOf(parser) {
			settings = append(settings, g.encoding(parser.Encoding))
		}
		if len(parser.Steps) > 0 {
			settings = append(settings, keyed("Parser", g.parser(parser)))
			settings = append(settings, g.parserScrubbing(parser)...)
		}
		if parser.MovesTag {
			settings = append(settings, keyed("MovesTag", jen.True()))
		} else if parser.HasOCSF {
			settings = append(settings, keyed("MovesSomeTags", jen.True()))
		}
		if len(parser.Steps) > 0 && g.program.Parsers[parser].TakesLines {
			settings = append(settings, keyed("TakesLines", jen.True()))
		}
	}
	return jen.Values(settings...)
}

// byName gives the function for the rules before end, which read only the driver's fields.
func (g *generator) byName(source *model.Source, end int, otherwise jen.Code) jen.Code {
	name := g.global("route", source.Name, "by name")
	body := g.rules(source.Routing.Rules[:end], 0, func(path model.Path) jen.Code { return navigate(jen.Id("meta"), path) })
	g.functions = append(g.functions, comment("%s gives the index of the first rule that takes an input as a whole.", name).Line().
		Func().Id(name).Params(contextParam(), jen.Id("meta").Qual(valuePackage, "Value")).Int().Block(append(body, jen.Return(otherwise))...))
	return jen.Id(name)
}

// byContent gives the function for the rules from start on.
func (g *generator) byContent(source *model.Source, start int) jen.Code {
	name := g.global("route", source.Name, "by content")
	rules := source.Routing.Rules
	body := g.rules(rules[start:], start, func(path model.Path) jen.Code {
		switch {
		case path[0].Key != "message":
			return navigate(jen.Id("e").Dot("Meta").Call(), path)
		case len(path) == 1:
			return jen.Id("e").Dot("Payload").Call()
		}
		return g.read(path[1:])
	})
	g.functions = append(g.functions, comment("%s gives the index of the first rule that takes a record.", name).Line().
		Func().Id(name).Params(contextParam(), eventParam()).Int().Block(append(body, jen.Return(jen.Lit(len(rules))))...))
	return jen.Id(name)
}

// rules gives the statements that return the number of the first matching rule, counting from first. Consecutive rules
// on one field read it once.
func (g *generator) rules(rules []*model.Rule, first int, read func(model.Path) jen.Code) []jen.Code {
	var body []jen.Code
	searches := searchesOf(rules)
	for start := 0; start < len(rules); {
		path, s := rules[start].Field.Path, searches[start]
		end := start + 1
		for end < len(rules) && searches[end] == s && slices.Equal(rules[end].Field.Path, path) {
			end++
		}
		if s != nil && s.result == "" {
			s.result = fmt.Sprint("matchFrom", first+start)
			body = append(body, jen.Id(s.result).Op(":=").Add(g.searcher(s, rules, first)).Dot("First").Call(jen.Id("c"), read(path)))
		}
		if s != nil {
			// The search may have matched a rule further down, which counts only if no rule in between matches.
			body = append(body, jen.If(jen.Id(s.result).Op("<").Lit(first+end)).Block(jen.Return(jen.Id(s.result))))
		} else {
			body = append(body, jen.If(jen.List(jen.Id("text"), jen.Id("ok")).Op(":=").Add(jen.Id("c").Dot("Label").Call(read(path))), jen.Id("ok")).
				Block(g.tests(rules[start:end], first+start)...))
		}
		start = end
	}
	return body
}

// tests gives the statements that try some rules on the variable text. Consecutive exact rules become one switch on the
// text, which Go searches, so that their number hardly matters.
func (g *generator) tests(rules []*model.Rule, first int) []jen.Code {
	var body []jen.Code
	isTested := map[string]bool{}
	for len(rules) > 0 {
		isExact := rules[0].Type == model.Exact
		n := runLength(rules, func(rule *model.Rule) bool { return (rule.Type == model.Exact) == isExact })
		body = append(body, g.testRun(rules[:n], first, isTested))
		rules = rules[n:]
		first += n
	}
	return body
}

// testRun gives one statement for rules that are all exact, or of which none is. It leaves out the tests that an earlier
// rule has made, since Go refuses a repeated case.
func (g *generator) testRun(rules []*model.Rule, first int, isTested map[string]bool) jen.Code {
	isExact := rules[0].Type == model.Exact
	var cases []jen.Code
	for i, rule := range rules {
		var tests []jen.Code
		for _, text := range rule.Values {
			id := fmt.Sprint(rule.Type, " ", text.Value)
			if !isTested[id] {
				isTested[id] = true
				tests = append(tests, g.test(rule.Type, text.Value))
			}
		}
		result := jen.Return(jen.Lit(first + i)).Add(comment("%s", at(rule.Pos)))
		isOnlyTest := len(rules) == 1 && len(tests) == 1
		switch {
		case isOnlyTest && isExact:
			return jen.If(jen.Id("text").Op("==").Add(tests[0])).Block(result)
		case isOnlyTest:
			return jen.If(tests[0]).Block(result)
		case tests != nil:
			cases = append(cases, jen.Case(tests...).Block(result))
		}
	}
	if isExact {
		return jen.Switch(jen.Id("text")).Block(cases...)
	}
	return jen.Switch().Block(cases...)
}

// test gives the condition for one value of a rule. For an exact rule, it gives only the value.
func (g *generator) test(matchType model.MatchType, text string) jen.Code {
	switch matchType {
	case model.Exact:
		return jen.Lit(text)
	case model.Regex:
		return g.pattern(text).Dot("MatchString").Call(jen.Id("text"))
	default:
		function := map[model.MatchType]string{model.Prefix: "HasPrefix", model.Suffix: "HasSuffix", model.Contains: "Contains"}[matchType]
		return jen.Qual("strings", function).Call(jen.Id("text"), jen.Lit(text))
	}
}

// runLength counts the rules at the start of a list that pass a test.
func runLength(rules []*model.Rule, belongs func(*model.Rule) bool) int {
	if n := slices.IndexFunc(rules, func(rule *model.Rule) bool { return !belongs(rule) }); n >= 0 {
		return n
	}
	return len(rules)
}
