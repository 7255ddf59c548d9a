package sigma

import (
	"regexp"
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"
)

// maxDepth limits how deep brackets and `not` nest in a condition.
const maxDepth = 100

var conditionToken = regexp.MustCompile(`[()|]|[^\s()|]+`)

// conditionParser reads a condition by recursive descent. From loosest to tightest: or, and, not, of, brackets.
type conditionParser struct {
	// tokens is the rest of the condition, which has yet to be read.
	tokens     []string
	pos        diag.Pos
	selections []Selection
	depth      int
}

func parseCondition(text string, pos diag.Pos, selections []Selection) (*Node, *mistake) {
	if strings.Contains(text, "|") {
		return nil, mistakef(pos, "pipec does not run aggregations after | in a condition").withHelp(countingHelp)
	}
	p := &conditionParser{tokens: conditionToken.FindAllString(text, -1), pos: pos, selections: selections}
	node, m := p.or()
	if m == nil && len(p.tokens) > 0 {
		return nil, p.expected("`and`, `or` or nothing more")
	}
	return node, m
}

func (p *conditionParser) or() (*Node, *mistake)  { return p.chain("or", OpOr, p.and) }
func (p *conditionParser) and() (*Node, *mistake) { return p.chain("and", OpAnd, p.operand) }

// chain reads operands with a word between them.
func (p *conditionParser) chain(word string, op Op, operand func() (*Node, *mistake)) (*Node, *mistake) {
	var nodes []*Node
	for {
		node, m := operand()
		if m != nil {
			return nil, m
		}
		nodes = append(nodes, node)
		if !p.isAt(word) {
			return join(op, nodes...), nil
		}
		p.next()
	}
}

func (p *conditionParser) operand() (*Node, *mistake) {
	p.depth++
	defer func() { p.depth-- }()
	switch {
	case p.depth > maxDepth:
		return nil, mistakef(p.pos, "the condition nests more than %d deep", maxDepth)
	case len(p.tokens) == 0, p.isAt(")"), p.isAt("and"), p.isAt("or"):
		return nil, p.expected("a selection's name")
	case p.isAt("not"):
		p.next()
		node, m := p.operand()
		return not(node), m
	case p.isAt("("):
		return p.brackets()
	case len(p.tokens) > 1 && strings.EqualFold(p.tokens[1], "of"):
		return p.quantified()
	}
	return p.named(p.next())
}

func (p *conditionParser) brackets() (*Node, *mistake) {
	p.next()
	node, m := p.or()
	if m != nil {
		return nil, m
	}
	if !p.isAt(")") {
		return nil, p.expected("`)`")
	}
	p.next()
	return node, nil
}

func (p *conditionParser) named(name string) (*Node, *mistake) {
	for i, selection := range p.selections {
		if selection.Name == name {
			return &Node{Op: OpSelection, Selection: i}, nil
		}
	}
	m := p.unknown(name)
	if strings.Contains(name, "*") {
		m.help = "write `1 of " + name + "` or `all of " + name + "`"
	}
	return nil, m
}

// quantified reads `1 of X` or `all of X`. A name that starts with _ is taken only by a pattern that does too.
func (p *conditionParser) quantified() (*Node, *mistake) {
	op := OpOr
	switch {
	case p.isAt("all"):
		op = OpAnd
	case !p.isAt("1") && !p.isAt("any"):
		return nil, p.expected("`1` or `all` before `of`")
	}
	p.tokens = p.tokens[2:]
	if len(p.tokens) == 0 || p.isAt("(") || p.isAt(")") {
		return nil, p.expected("`them` or a pattern of names")
	}
	pattern := p.tokens[0]
	if p.isAt("them") {
		pattern = "*"
	}
	written := p.next()
	names := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + "$")
	var nodes []*Node
	for i, selection := range p.selections {
		isHidden := strings.HasPrefix(selection.Name, "_") && !strings.HasPrefix(pattern, "_")
		if !isHidden && names.MatchString(selection.Name) {
			nodes = append(nodes, &Node{Op: OpSelection, Selection: i})
		}
	}
	if len(nodes) == 0 {
		m := p.unknown(written)
		m.message = "`of " + written + "` takes no selection"
		return nil, m
	}
	return join(op, nodes...), nil
}

func (p *conditionParser) unknown(name string) *mistake {
	if len(p.selections) == 0 {
		return mistakef(p.pos, "the detection has no selection")
	}
	var names []string
	for _, selection := range p.selections {
		names = append(names, selection.Name)
	}
	return unknownName(p.pos, "selection", name, names)
}

func (p *conditionParser) expected(what string) *mistake {
	if len(p.tokens) == 0 {
		return mistakef(p.pos, "the condition ends where it needs %s", what)
	}
	return mistakef(p.pos, "the condition has %q where it needs %s", p.tokens[0], what)
}

func (p *conditionParser) isAt(word string) bool {
	return len(p.tokens) > 0 && strings.EqualFold(p.tokens[0], word)
}

func (p *conditionParser) next() string {
	token := p.tokens[0]
	p.tokens = p.tokens[1:]
	return token
}
