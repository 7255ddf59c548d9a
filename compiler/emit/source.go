package emit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/compiler/explain"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/plan"
)

// formats gives each format's package under runtime/, and the envelope of one that is JSON.
var formats = map[string]struct{ folder, envelope string }{
	"json":       {folder: "format/json"},
	"suricata":   {folder: "format/json"},
	"cloudtrail": {folder: "format/json", envelope: "Records"},
	"lines":      {folder: "format/lines"},
	"zeek_tsv":   {folder: "format/zeek"},
	"container":  {folder: "format/container"},
	"syslog":     {folder: "format/syslog"},
	"csv":        {folder: "format/csv"},
	"vpc_flow":   {folder: "format/vpcflow"},
	"w3c":        {folder: "format/w3c"},
	"cloudwatch": {folder: "format/cloudwatch"},
	"winlog":     {folder: "format/winlog"},

	"zeek_tsv_lenient": {folder: "format/zeek"},
	"vpc_flow_lenient": {folder: "format/vpcflow"},
}

// decoding is a format with its settings. Equal ones give equal events.
type decoding struct {
	folder, envelope string
	// zone is empty for UTC, and for a format that reads no times.
	zone string
	// isWhole makes each message one event, as the syslog driver's own are.
	isWhole bool
	// isLenient keeps as text what does not fit a header.
	isLenient bool
	// multiline is nil unless lines are joined.
	multiline *model.Multiline
}

func decodingOf(format, zone string) decoding {
	r := decoding{folder: formats[format].folder, envelope: formats[format].envelope}
	r.isLenient = strings.HasSuffix(format, "_lenient")
	if format == "syslog" {
		r.zone = zone
	}
	return r
}

func sourceDecoding(source *model.Source) decoding {
	r := decodingOf(source.Format.Value, source.Timezone.Value)
	r.multiline = source.Multiline
	r.isWhole = isJoinedByDriver(source, r)
	return r
}

// isJoinedByDriver reports whether the syslog driver makes one message of a record's lines.
func isJoinedByDriver(source *model.Source, r decoding) bool {
	return source.Driver.Name == "syslog" && r.folder == formats["syslog"].folder && r.multiline != nil
}

// parserDecoding gives how a parser reads the records of a source. isOwn is false if the source's own way will do.
func parserDecoding(source *model.Source, parser *model.Parser) (r decoding, isOwn bool) {
	sources := sourceDecoding(source)
	r = decodingOf(cmp.Or(parser.Format, &source.Format).Value, cmp.Or(parser.Timezone.Value, source.Timezone.Value))
	r.multiline = parser.Multiline
	if r.multiline == nil && r.folder == sources.folder {
		r.multiline = source.Multiline
	}
	r.isWhole = isJoinedByDriver(source, r)
	if parser.Format != nil {
		// A push source's transport may claim another format, which the parser's must override.
		return r, r != sources || source.Driver.Arrival == model.Push
	}
	isOwn = r != sources
	r.isWhole = r.isWhole || source.Driver.Name == "syslog" && !source.FormatIsStated
	return r, isOwn
}

func (g *generator) format(name model.Text) jen.Code { return g.decoder(decodingOf(name.Value, "")) }

func (g *generator) decoder(r decoding) jen.Code {
	var settings []jen.Code
	if r.envelope != "" {
		settings = append(settings, keyed("Envelope", jen.Lit(r.envelope)))
	}
	if r.isWhole {
		settings = append(settings, keyed("Whole", jen.True()))
	}
	if r.isLenient {
		settings = append(settings, keyed("Lenient", jen.True()))
	}
	if r.zone != "" {
		g.file.Anon("time/tzdata") // a program may run where there are no zone files
		settings = append(settings, keyed("Zone", jen.Lit(r.zone)))
	}
	format := g.qual(r.folder, "Format").Values(settings...)
	if r.multiline == nil {
		return format
	}
	return g.qual("format/multiline", "Format").Add(lines(
		keyed("Of", format), keyed("Rule", g.joiningRule(r.multiline)), keyed("Timeout", duration(r.multiline.Timeout))))
}

func (g *generator) joiningRule(multiline *model.Multiline) jen.Code {
	switch multiline.Rule {
	case "start":
		return g.qual("format/multiline", "Start").Values(keyed("Pattern", g.pattern(multiline.Pattern.Value)))
	case "continues":
		return g.qual("format/multiline", "Continues").Values(keyed("Pattern", g.pattern(multiline.Pattern.Value)))
	}
	return g.qual("format/multiline", "StackTraces").Values()
}

func (g *generator) encoding(name model.Text) jen.Code {
	return keyed("Encoding", g.qual("charset/whatwg", "Encoding").Call(jen.Lit(name.Value)))
}

// driverSettings adds the zone for the syslog driver, which chooses the format of its own messages.
func driverSettings(source *model.Source) []model.Setting {
	if source.Driver.Name != "syslog" || source.Timezone.Value == "" {
		return source.Config
	}
	return append(slices.Clip(source.Config), model.Setting{Key: "zone", Value: model.ConfigString(source.Timezone)})
}

func (g *generator) source(source *plan.Source) jen.Code {
	settings := []jen.Code{
		keyed("Name", jen.Lit("sources."+source.Name)),
		keyed("Driver", g.driver(source.Name, source.Driver, driverSettings(source.Source))),
		keyed("Format", g.decoder(sourceDecoding(source.Source))),
		keyed("Readers", jobs(source.Readers)),
	}
	if source.Encoding.Value != "" && source.Encoding.Value != "utf-8" {
		settings = append(settings, g.encoding(source.Encoding))
	}
	isPush := source.Driver.Arrival == model.Push
	if isPush && !source.FormatIsStated {
		settings = append(settings, keyed("FormatIsDefault", jen.True()))
	}
	if source.SourceType != nil || source.Routing != nil || isPush {
		settings = append(settings, keyed("Routing", g.routing(source.Source)))
	}
	settings = append(settings, keyed("Pipeline", componentName(source.Stage.Pipeline)), keyed("Steps", g.stage(source.Stage)))
	if g.program.Stages[source.Stage].TakesLines {
		settings = append(settings, keyed("TakesLines", jen.True()))
	}
	settings = append(settings, g.sourceScrubbing(source)...)
	if source.ReadsPods() {
		settings = append(settings, keyed("NewAnnotator", jen.Qual(runtimeDir+"source/kubernetes/podfields", "New")))
	}
	if read := g.metaRead(source.Source); read != nil && (source.Driver.Arrival != model.OnHost || source.ReadsPods()) {
		settings = append(settings, keyed("Meta", jen.Index().String().Values(literals(read)...)))
	}
	return jen.Qual(intakePackage, "Add").Call(jen.Id("g"), jen.Qual(intakePackage, "Source").Add(lines(settings...)))
}

// metaRead gives the driver's fields that a source's rules read, or its steps or those downstream.
func (g *generator) metaRead(source *model.Source) (read []string) {
	for _, field := range source.Driver.Fields.Fields {
		isMatched := source.Routing != nil && slices.ContainsFunc(source.Routing.Rules, func(rule *model.Rule) bool { return rule.Field.Path[0].Key == field.Name })
		if isMatched || g.reading.allMeta || slices.Contains(g.reading.meta, field.Name) {
			read = append(read, field.Name)
		}
	}
	return read
}

func (g *generator) routing(source *model.Source) jen.Code {
	var rules []*model.Rule
	var fallback *model.Choice
	if source.SourceType != nil {
		fallback = &model.Choice{Text: *source.SourceType}
	} else if source.Routing != nil {
		rules, fallback = source.Routing.Rules, source.Routing.Default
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
	return jen.Qual(routingPackage, "Rules").Add(lines(settings...))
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
	name, rules := g.global("route", source.Name, "by content"), source.Routing.Rules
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

// rules reads a field once for each run of rules on it. The rules are numbered from first.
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
			// A later match must wait for the rules in between.
			body = append(body, jen.If(jen.Id(s.result).Op("<").Lit(first+end)).Block(jen.Return(jen.Id(s.result))))
		} else {
			body = append(body, jen.If(jen.List(jen.Id("text"), jen.Id("ok")).Op(":=").Add(call("Label", read(path))), jen.Id("ok")).
				Block(g.tests(rules[start:end], first+start)...))
		}
		start = end
	}
	return body
}

// tests makes one switch of each run of exact rules, so that their number hardly matters.
func (g *generator) tests(rules []*model.Rule, first int) []jen.Code {
	var body []jen.Code
	taken := map[string]bool{}
	for len(rules) > 0 {
		exact := rules[0].Type == model.Exact
		n := runLength(rules, func(rule *model.Rule) bool { return (rule.Type == model.Exact) == exact })
		var cases []jen.Code
		var statement jen.Code
		for i, rule := range rules[:n] {
			var tests []jen.Code
			for _, text := range rule.Values {
				if id := fmt.Sprint(rule.Type, " ", text.Value); !taken[id] {
					taken[id] = true
					tests = append(tests, g.test(rule.Type, text.Value))
				}
			}
			result := jen.Return(jen.Lit(first + i)).Add(comment("%s", at(rule.Pos)))
			if n == 1 && len(tests) == 1 && exact {
				statement = jen.If(jen.Id("text").Op("==").Add(tests[0])).Block(result)
			} else if n == 1 && len(tests) == 1 {
				statement = jen.If(tests[0]).Block(result)
			}
			if tests != nil {
				cases = append(cases, jen.Case(tests...).Block(result))
			}
		}
		subject := jen.Null()
		if exact {
			subject = jen.Id("text")
		}
		if statement == nil {
			statement = jen.Switch(subject).Block(cases...)
		}
		body = append(body, statement)
		rules = rules[n:]
		first += n
	}
	return body
}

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

func runLength(rules []*model.Rule, belongs func(*model.Rule) bool) int {
	if n := slices.IndexFunc(rules, func(rule *model.Rule) bool { return !belongs(rule) }); n >= 0 {
		return n
	}
	return len(rules)
}
