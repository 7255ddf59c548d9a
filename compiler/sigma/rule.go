package sigma

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// document is one YAML document, read just far enough to decide whether it is taken.
type document struct {
	*file
	// Exactly one of root and broken is set.
	root   *yaml.Node
	broken *mistake

	id, name, level string
	logSource       LogSource
	// refersTo holds the ids or names of the rules that a correlation or a filter applies to.
	refersTo []string
	// doubts are about parts that can run, but hardly as their author meant.
	doubts []*mistake
}

func (f *file) document(root *yaml.Node) *document {
	source := lookup(root, "logsource")
	return &document{
		file:  f,
		root:  root,
		id:    textOf(root, "id"),
		name:  textOf(root, "name"),
		level: strings.ToLower(textOf(root, "level")),
		logSource: LogSource{
			Product:  strings.ToLower(textOf(source, "product")),
			Category: strings.ToLower(textOf(source, "category")),
			Service:  strings.ToLower(textOf(source, "service")),
		},
		refersTo: slices.Concat(
			texts(lookup(lookup(root, "correlation"), "rules")),
			texts(lookup(lookup(root, "filter"), "rules")),
		),
	}
}

func (d *document) hasID(id Setting) bool {
	return d.id != "" && strings.EqualFold(d.id, id.Text)
}

const countingHelp = "count the sigma step's matches with a `summarize` step behind it"

// rule reads the whole document, up to its first mistake.
func (d *document) rule() (*Rule, *mistake) {
	if m := d.checkKind(); m != nil {
		return nil, m
	}
	rule := &Rule{
		Pos:       d.pos(d.root),
		ID:        d.id,
		Title:     textOf(d.root, "title"),
		Level:     d.level,
		Author:    textOf(d.root, "author"),
		Tags:      texts(lookup(d.root, "tags")),
		LogSource: d.logSource,
	}
	detection := lookup(d.root, "detection")
	switch {
	case rule.Title == "":
		return nil, mistakef(rule.Pos, "the rule has no `title`")
	case rule.LogSource == LogSource{}:
		return nil, mistakef(rule.Pos, "the rule has no `logsource` with a `product`, a `category` or a `service`")
	case rule.Level != "" && !slices.Contains(levels, rule.Level):
		return nil, unknownName(d.pos(lookup(d.root, "level")), "level", rule.Level, levels)
	case detection == nil:
		return nil, mistakef(rule.Pos, "the rule has no `detection`")
	case len(items(lookup(detection, "condition"))) == 0:
		return nil, mistakef(d.pos(detection), "the detection has no `condition`").
			withHelp("add one beside the selections, such as `condition: all of them`")
	}
	var m *mistake
	rule.Selections, m = d.selections(detection)
	if m != nil {
		return nil, m
	}
	var conditions []*Node
	for _, item := range items(lookup(detection, "condition")) {
		condition, m := parseCondition(item.Value, d.pos(item), rule.Selections)
		if m != nil {
			return nil, m
		}
		conditions = append(conditions, condition)
	}
	rule.Condition = join(OpOr, conditions...)
	return rule, nil
}

// checkKind refuses a document that is not a plain rule.
func (d *document) checkKind() *mistake {
	if d.broken != nil {
		return d.broken
	}
	if d.root.Kind != yaml.MappingNode {
		return mistakef(d.pos(d.root), "this is not a Sigma rule, which is a map with `title`, `logsource` and `detection`")
	}
	entries, m := d.entries(d.root)
	for _, e := range entries {
		switch e.key.Value {
		case "correlation":
			return mistakef(d.pos(e.key), "pipec does not run Sigma correlations").withHelp(countingHelp)
		case "filter":
			return mistakef(d.pos(e.key), "pipec does not apply Sigma filters").
				withHelp("drop the unwanted matches with a `where` step behind the sigma step")
		case "action":
			return mistakef(d.pos(e.key), "`action` is from Sigma 1, whose rule collections pipec does not read").
				withHelp("make each document a whole rule")
		}
	}
	return m
}

func (d *document) selections(detection *yaml.Node) ([]Selection, *mistake) {
	entries, m := d.entries(detection)
	if m != nil {
		return nil, m
	}
	var selections []Selection
	for _, e := range entries {
		switch e.key.Value {
		case "condition":
			continue
		case "timeframe":
			return nil, mistakef(d.pos(e.key), "pipec does not run rules that count over a `timeframe`").withHelp(countingHelp)
		}
		node, m := d.selection(e)
		if m != nil {
			return nil, m
		}
		selections = append(selections, Selection{Name: e.key.Value, Pos: d.pos(e.key), Node: node})
	}
	return selections, nil
}

// selection reads a map of fields, a keyword, or a list of these, of which any may match.
func (d *document) selection(e entry) (*Node, *mistake) {
	var alternatives []*Node
	for _, item := range items(e.value) {
		var node *Node
		var m *mistake
		switch {
		case isNull(item), item.Kind == yaml.MappingNode && len(item.Content) == 0:
			m = mistakef(d.pos(e.key), "the selection %q is empty, or has an empty item", e.key.Value)
		case item.Kind == yaml.MappingNode:
			node, m = d.fields(item)
		default:
			keyword := &matcher{pos: d.pos(item)}
			node, m = keyword.value(item, keyword.pos)
		}
		if m != nil {
			return nil, m
		}
		alternatives = append(alternatives, node)
	}
	if len(alternatives) == 0 {
		return nil, mistakef(d.pos(e.key), "the selection %q is empty", e.key.Value)
	}
	return join(OpOr, alternatives...), nil
}

// fields reads a map of fields, all of which must match.
func (d *document) fields(node *yaml.Node) (*Node, *mistake) {
	entries, m := d.entries(node)
	if m != nil {
		return nil, m
	}
	var fields []*Node
	for _, e := range entries {
		field, m := d.field(e)
		if m != nil {
			return nil, m
		}
		fields = append(fields, field)
	}
	return join(OpAnd, fields...), nil
}

// field reads one entry, such as `Image|endswith: [a, b]`.
func (d *document) field(e entry) (*Node, *mistake) {
	matcher, m := parseKey(e.key.Value, d.pos(e.key))
	if m != nil {
		return nil, m
	}
	var values []*Node
	for _, item := range items(e.value) {
		value, m := matcher.value(item, d.pos(item))
		if m != nil {
			return nil, m
		}
		values = append(values, value)
		d.doubtTime(matcher, value, d.pos(item))
	}
	d.doubtEncoding(matcher)
	if len(values) == 0 {
		return nil, mistakef(matcher.pos, "%q has an empty list of values", e.key.Value).
			withHelp("give a value; null matches an absent field")
	}
	return matcher.combine(values), nil
}
