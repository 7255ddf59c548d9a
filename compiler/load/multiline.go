package load

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/catalog"
	"github.com/pipec-dev/pipec/compiler/model"
)

const stackTraces = "stack_traces"

// multiline reads the key multiline. It gives nil if that is absent or faulty.
func (l *loader) multiline(n *node) *model.Multiline {
	if n == nil || n.refused != nil {
		return nil
	}
	if n.kinds == model.String {
		timeout := node{text: model.Text{Value: strings.Trim(catalog.Definition("Multiline").Key("timeout").Default, `"`)}}
		return &model.Multiline{Pos: n.pos, Rule: stackTraces, Timeout: timeout.duration()}
	}
	var rules []*node
	for _, rule := range n.children {
		if rule.key == "start" || rule.key == "continues" || rule.key == stackTraces && rule.isTrue() {
			rules = append(rules, rule)
		}
	}
	if len(rules) != 1 {
		l.refuse(n.pos, "%s needs exactly one of start, continues and stack_traces", n.path()).Help =
			`for records that each begin with a date, write start: #"^\d{4}-\d\d-\d\d"#`
		return nil
	}
	return &model.Multiline{Pos: n.pos, Rule: rules[0].key, Pattern: rules[0].text, Timeout: n.get("timeout").duration()}
}

// joinableFormats have one record on each line, with a message.
var joinableFormats = []string{"lines", "container", "syslog"}

// checkMultiline refuses a multiline that could not apply to what a source reads.
func (l *loader) checkMultiline(source *model.Source, parsers []*model.Parser) {
	if source.Driver == nil {
		return
	}
	l.requireJoinable(source.Multiline, source.Format.Value, "sources."+source.Name)
	late := chosenByContent(source)
	for _, parser := range source.Choices(parsers) {
		format := cmp.Or(parser.Format, &source.Format).Value
		l.requireJoinable(parser.Multiline, format, fmt.Sprintf("parsers.%s, behind sources.%s,", parser.Name, source.Name))
		if !slices.Contains(late, parser.Name) {
			continue
		}
		if parser.Multiline != nil {
			l.refuse(parser.Multiline.Pos, "the multiline of parsers.%s comes too late: sources.%s must read each line to choose that parser", parser.Name, source.Name).Help =
				"give the source this multiline, or choose the parser by a field of the driver, before any rule on .message"
		}
		if source.Format.Value == "container" && format != "container" {
			l.refuse(parser.Format.Pos, "parsers.%s would read the runtime's own lines as %s, and not the text that they carry", parser.Name, format).Help =
				`remove the format, and parse the field message in a step, such as {merge: "parse_json(message)"}`
		}
	}
}

func (l *loader) requireJoinable(multiline *model.Multiline, format, reader string) {
	if multiline != nil && !slices.Contains(joinableFormats, format) {
		l.refuse(multiline.Pos, "multiline joins lines of text, but %s reads %s", reader, format).Help =
			`write format: "lines", "container" or "syslog"; the json format reads objects on several lines by itself`
	}
}
