package check

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/expr"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// sourceTypeKey is the field that holds an event's source type, which is also called its tag.
const sourceTypeKey = "source_type"

var (
	rawType  = types.Of(model.String)
	timeType = rawType.WithMeaning(types.Time)
)

// feed is a source with the type of its driver's fields, and the source types that it can give its events.
type feed struct {
	*model.Source
	meta *types.Type
	// tags are the source types that the spec names for it. anyTag says that senders can choose others.
	tags   []string
	anyTag bool
}

// typeSources finds what leaves each source, by way of the parsers.
func (c *checker) typeSources() {
	var feeds []*feed
	inputs := map[*model.Parser][]expr.Scope{}
	allTags := map[string]bool{}
	for _, source := range c.spec.Sources {
		if source.Driver == nil {
			c.mayLackInput = true
			continue
		}
		f := c.newFeed(source)
		c.checkStart(source)
		c.checkComposed(f)
		if source.ReadsPods() {
			c.checkPodSource(f)
		}
		c.checkMultiline(source.Multiline)
		for _, parser := range c.parsersOf(f) {
			format := cmp.Or(parser.Format, &source.Format)
			zones := expr.ZoneOf(source.Name, cmp.Or(parser.Timezone.Value, source.Timezone.Value))
			if format.Value == "syslog" {
				zones.MarkApplied()
			}
			inputs[parser] = append(inputs[parser], expr.Scope{Event: c.inputType(source, *format), Meta: f.meta, Raw: rawType, Zones: zones})
			allTags[types.Quote(parser.Name)] = true
		}
		for _, name := range f.tags {
			allTags[types.Quote(name)] = true
		}
		feeds = append(feeds, f)
	}
	// Parsers share steps, so inside one it is no mistake to ask for the type of another.
	anyTag := types.Enum(slices.Collect(maps.Keys(allTags))...)
	parsed := map[*model.Parser]stream{}
	for _, parser := range c.spec.Parsers {
		c.checkMultiline(parser.Multiline)
		parsed[parser] = c.typeParser(parser, inputs[parser], anyTag)
	}
	for _, f := range feeds {
		s := stream{Scope: expr.Scope{Event: c.feedType(f, parsed), Meta: f.meta, Raw: rawType}, partitionings: []partitioning{sourcePartitioning(f.Source)}}
		s.Zones = expr.ZoneOf(f.Name, f.Timezone.Value)
		for _, parser := range c.parsersOf(f) {
			s.derivations = append(s.derivations, parsed[parser].derivations.withoutLocals()...)
		}
		if !f.Finishes() {
			s.endless = &diag.Note{Pos: f.Pos, Message: fmt.Sprintf("the source %q never finishes", f.Name)}
		}
		c.departures[f.Source] = s
		c.result.Sources[f.Name] = s.Event
	}
}

// checkMultiline checks the pattern of a multiline, which may be nil.
func (c *checker) checkMultiline(multiline *model.Multiline) {
	if multiline == nil || multiline.Rule == "stack_traces" {
		return
	}
	pattern := c.Regex(multiline.Pattern)
	if pattern != nil && matchesEveryLine(pattern) {
		c.errorf(diag.NeverMatches, multiline.Pattern.Pos, "this matches every line, so it cannot tell where a record ends").Help =
			`anchor it with ^, and write + in place of *: #"^\s+"# takes the lines that are indented`
	}
}

// matchesEveryLine guesses whether a pattern matches any line at all, as ^\s* does, by trying lines of several sorts.
func matchesEveryLine(pattern *regexp.Regexp) bool {
	for _, line := range []string{"", "a", "Z", " ", "0", "[", "\t"} {
		if !pattern.MatchString(line) {
			return false
		}
	}
	return true
}

func (c *checker) newFeed(source *model.Source) *feed {
	f := &feed{Source: source, meta: metaType(source), tags: source.BoundTypes(), anyTag: source.Broken}
	choices := []*model.Choice{}
	switch {
	case source.SourceType != nil:
		choices = append(choices, &model.Choice{Text: *source.SourceType})
	case source.Routing != nil:
		c.checkRules(source, f.meta)
		for _, rule := range source.Routing.Rules {
			choices = append(choices, &rule.SourceType)
		}
		choices = append(choices, source.Routing.Default)
	case source.Driver.Arrival == model.Push:
		f.anyTag = true
	}
	for _, choice := range choices {
		if choice == nil {
			f.anyTag = true
		} else if !choice.Discard {
			f.tags = append(f.tags, choice.Value)
		}
	}
	f.tags = slices.Compact(slices.Sorted(slices.Values(f.tags)))
	return f
}

func (c *checker) parsersOf(f *feed) (parsers []*model.Parser) {
	if f.anyTag {
		return c.spec.Parsers
	}
	for _, name := range f.tags {
		if parser := c.parsers.byName[name]; parser != nil {
			parsers = append(parsers, parser)
		}
	}
	return parsers
}

func metaType(source *model.Source) *types.Type {
	driver := source.Driver
	meta := types.FromShape(driver.Fields, types.Missing(&types.Cause{
		Reason: fmt.Sprintf("the %s driver has no such field", driver.Name),
		Note:   diag.Note{Pos: source.Pos, Message: "the events come from this source"},
	}))
	for _, name := range driver.LowerCase {
		meta = meta.With(name, meta.Field(name).WithLowerKeys())
	}
	for name, key := range driver.Among {
		list, _ := model.Lookup(source.Config, key).(model.ConfigList)
		var values []string
		for _, element := range list {
			if text, isLiteral := element.(model.ConfigString); isLiteral {
				values = append(values, types.Quote(text.Value))
			}
		}
		if len(values) == len(list) && !source.Broken {
			meta = meta.With(name, types.Enum(values...))
		}
	}
	return meta
}

func (c *checker) checkTestMeta(meta model.Text, source *model.Source) {
	fields := metaType(source)
	for _, name := range types.Constant(meta.Value).Names() {
		c.Read(model.FieldPath{Source: model.Text{Value: "[" + types.Quote(name) + "]", Pos: meta.Pos}, Path: model.Path{{Key: name}}}, fields)
	}
}

// decodedType gives the type of a source's events in a format. A driver that composes its own events gives JSON of a
// known shape. That type is only assumed, since a sample or a test may give anything in the driver's place.
func (c *checker) decodedType(source *model.Source, format model.Text) *types.Type {
	driver := source.Driver
	if driver.Event == nil || format.Value != "json" {
		return c.formatType(format)
	}
	event := types.FromShape(driver.Event, types.Missing(&types.Cause{
		Reason: fmt.Sprintf("the events of the %s driver have no such field", driver.Name),
		Note:   diag.Note{Pos: source.Pos, Message: "the events come from this source"},
	}))
	event = event.With("time", event.Field("time").WithMeaning(types.Time))
	for name, field := range event.Fields() {
		event = event.With(name, field.Assume())
	}
	return event
}

// formatType gives the type of a format's events. An open format, such as suricata, passes its input on without
// enforcing the types of its fields, so those are only assumed.
func (c *checker) formatType(format model.Text) *types.Type {
	shape := c.spec.Formats[format.Value]
	event := types.FromShape(shape, types.Missing(&types.Cause{
		Reason: fmt.Sprintf("the %s format gives no such field", format.Value),
		Note:   diag.Note{Pos: format.Pos, Message: "the events are read in this format"},
	}))
	if format.Value == "syslog" {
		event = event.With("timestamp", event.Field("timestamp").WithMeaning(types.Time))
	}
	if format.Value == "container" {
		event = event.With("time", timeType)
	}
	if shape.Rest != nil {
		for name, field := range event.Fields() {
			event = event.With(name, field.Assume())
		}
	}
	return event
}

// typeParser checks a parser, and gives what leaves it. inputs has a scope for each source that can choose the parser.
func (c *checker) typeParser(parser *model.Parser, inputs []expr.Scope, anyTag *types.Type) stream {
	s := unknownStream
	if inputs != nil && !parser.Broken {
		s.Scope = expr.Join(inputs...)
		s.Event = s.Event.With(sourceTypeKey, anyTag.Among([]string{types.Quote(parser.Name)}))
	} else if inputs == nil && !c.spec.Broken && !c.mayLackInput {
		warning := c.unused(parser.Pos, "no source gives events the type %q, so this parser never runs", parser.Name)
		warning.Help = "a parser's name is a source_type: give a source or a rule that type"
		nearest, isNear := diag.Nearest(parser.Name, unquoted(anyTag))
		if isNear {
			warning.Help = fmt.Sprintf("the nearest type is %q: give the parser that name, or the source this one", nearest)
		}
	}
	if !c.checkParserShape(parser) {
		return unknownStream
	}
	noteOCSFParser(parser)
	zones := s.Zones
	reported := len(*c.Diags)
	after := (&typer{checker: c}).steps(parser.Steps, &s)
	stepsAreSound := len(*c.Diags) == reported
	if stepsAreSound && parser.Timezone.Value != "" && zones != nil && !zones.WasApplied() {
		c.unused(parser.Timezone.Pos, "this timezone has no effect: it applies only in the parser's steps, and they read no time without a zone of its own").Help =
			`read the time here, as in {set: time: "parse_time(time)"}, or move timezone to the source, where it also applies in pipelines and sinks`
	}
	if after == nil {
		return s // every event fails, so any type would be true
	}
	parser.MovesTag = after.Event.MovedTag
	return *after
}

func (c *checker) feedType(f *feed, parsed map[*model.Parser]stream) *types.Type {
	if f.Broken {
		return types.Unknown
	}
	var events []*types.Type
	for _, parser := range c.parsersOf(f) {
		events = append(events, parsed[parser].Event)
	}
	if f.anyTag || len(events) < len(f.tags) || len(f.tags) == 0 {
		events = append(events, c.inputType(f.Source, f.Format))
	}
	event := types.Union(events...)
	switch {
	case f.anyTag:
		return event.With(sourceTypeKey, types.Of(model.String))
	case f.tags == nil:
		return event
	default:
		return event.With(sourceTypeKey, types.Enum(quoted(f.tags)...))
	}
}

func quoted(texts []string) []string {
	values := make([]string, len(texts))
	for i, text := range texts {
		values[i] = types.Quote(text)
	}
	return values
}
