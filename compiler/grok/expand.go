package grok

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/runtime/pattern"
)

// longest bounds an expanded pattern, in bytes. Each level of patterns that refer to others can double its size.
const longest = 1 << 17

var (
	wholeName  = regexp.MustCompile(`^\w+$`)
	reference  = regexp.MustCompile(`^%\{(@?\w+)(?::([^{}]*))?\}`)
	namedGroup = regexp.MustCompile(`^\(\?(?:P?<([^=!>][^>]*)>|'([^']+)')`)
	flagGroup  = regexp.MustCompile(`^\(\?[imsU-]*[:)]`)
	// verbatim is a part in which no other syntax counts: a count of percent signs, quoted text, or an escape.
	verbatim   = regexp.MustCompile(`^(?s:%\{\d+(?:,\d*)?\}|\\Q.*?(?:\\E|$)|\\[pPx]\{[^}]*\}|\\.)`)
	class      = regexp.MustCompile(`^(?s:\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\])`)
	escape     = regexp.MustCompile(`(?s:\[:\^?\w+:\]|\\.)`)
	dottedName = regexp.MustCompile(`^[^\s.\[\]]+(?:\.[^\s.\[\]]+)*$`)
	keysName   = regexp.MustCompile(`^(?:\[[^\[\]]+\])+$`)
)

// respelled has the escapes that mean more in grok than in RE2.
var respelled = map[string]string{`\b`: `(?P<AtWordEdge>)`, `\B`: `(?P<NotAtWordEdge>)`, `\s`: `[[:space:]]`, `\S`: `[[:^space:]]`}

var kinds = map[string]model.Kinds{
	"string": model.String, "int": model.Int, "long": model.Int, "float": model.Float, "double": model.Float, "boolean": model.Bool,
}

// expansion writes one pattern as a marked expression.
type expansion struct {
	// own has the patterns that the spec declares.
	own   []*model.Pattern
	diags *diag.List
	// open has the names being expanded, the outermost first.
	open     []string
	out      strings.Builder
	captures []Capture
	// places has the place of each capture.
	places    []diag.Pos
	hasFailed bool
}

// run expands a pattern and parses the result. It gives nil if it has reported a mistake.
func (e *expansion) run(text model.Text) *syntax.Regexp {
	e.out.WriteString("(?m)") // in grok, ^ and $ hold at each line
	e.expand(text, false)
	if e.hasFailed {
		return nil
	}
	tree, err := pattern.ParseMarked(e.out.String())
	if err != nil || e.out.Len() > longest {
		e.fail(diag.Syntax, text.Pos, "use fewer patterns inside it, or smaller counts", "the grok pattern is too large")
		return nil
	}
	return tree
}

func (e *expansion) fail(code diag.Code, at diag.Pos, help, format string, args ...any) *diag.Diagnostic {
	e.hasFailed = true
	mistake := e.diags.Errorf(code, at, format, args...)
	mistake.Help = help
	return mistake
}

// expand writes a pattern's text, with each reference expanded. It also parses an outline of the text, which has a
// letter in place of each reference, so that a syntax error is reported in the pattern that has it.
func (e *expansion) expand(text model.Text, isStandard bool) {
	var outline strings.Builder
	for i := 0; i < len(text.Value) && !e.hasFailed && e.out.Len() <= longest; {
		rest := text.Value[i:]
		written := verbatim.FindString(rest)
		parts := reference.FindStringSubmatch(rest)
		if written == "" && parts != nil {
			e.refer(text.Part(i, i+len(parts[0])), parts[1], parts[2], isStandard)
			outline.WriteString("x")
			i += len(parts[0])
			continue
		}
		e.refuseForeign(text, i)
		written, meant := e.piece(text, i)
		e.out.WriteString(meant)
		outline.WriteString(meant)
		i += len(written)
	}
	if e.hasFailed || isStandard || e.out.Len() > longest {
		return
	}
	_, err := syntax.Parse(outline.String(), syntax.Perl)
	var cause *syntax.Error
	if errors.As(err, &cause) {
		at := text.At(0, len(text.Value))
		start := strings.Index(text.Value, cause.Expr)
		if start >= 0 {
			at = text.At(start, start+len(cause.Expr))
		}
		e.fail(diag.Syntax, at, "to match one of ( ) [ ] * + ? itself, put a backslash before it", "the grok pattern does not parse: %s", cause.Code)
	}
}

// piece gives the next piece of syntax at an offset, as it is written and as a marked expression spells it.
func (e *expansion) piece(text model.Text, i int) (written, meant string) {
	rest := text.Value[i:]
	plain := verbatim.FindString(rest)
	set := class.FindString(rest)
	flags := flagGroup.FindString(rest)
	named := namedGroup.FindStringSubmatch(rest)
	switch {
	case respelled[plain] != "":
		return plain, respelled[plain]
	case plain != "":
		return plain, plain
	case set != "":
		e.checkClass(text.Part(i, i+len(set)))
		return set, strings.NewReplacer(`\\`, `\\`, `\s`, `[:space:]`, `\S`, `[:^space:]`).Replace(set)
	case flags != "":
		return flags, strings.ReplaceAll(flags, "m", "s") // grok's m lets a dot match a line feed
	case named != nil:
		name := named[1] + named[2]
		end := i + len(named[0]) - 1
		e.capture(text.Part(end-len(name), end))
		return named[0], "("
	case rest[0] == '(':
		return "(", "(?:"
	}
	return rest[:1], rest[:1]
}

// refer writes %{name:target}.
func (e *expansion) refer(whole model.Text, name, target string, isStandard bool) {
	if isStandard && name[0] == '@' {
		e.out.WriteString("(?P<" + name[1:] + ">)")
		return
	}
	nameText := whole.Part(len("%{"), len("%{")+len(name))
	own := slices.IndexFunc(e.own, func(p *model.Pattern) bool { return p.Name == name })
	// A standard pattern has no position in the spec, so a mistake inside one is reported at the reference.
	body := model.Text{Value: standard()[name], Pos: whole.At(0, len(whole.Value))}
	switch {
	case slices.Contains(e.open, name):
		circle := append(slices.Clone(e.open[slices.Index(e.open, name):]), name)
		e.fail(diag.Cycle, body.Pos, "write a repeat with * or + instead, or give your pattern another name",
			"the grok pattern %s contains itself: %s", name, strings.Join(circle, " → "))
		return
	case own >= 0:
		body = e.own[own].Source
	case body.Value == "":
		e.unknown(nameText)
		return
	}
	opening := "(?:"
	if len(whole.Value) > len("%{}")+len(name) {
		end := len(whole.Value) - 1
		e.capture(whole.Part(end-len(target), end))
		opening = "("
	}
	e.out.WriteString(opening)
	e.open = append(e.open, name)
	e.expand(body, own < 0)
	e.open = e.open[:len(e.open)-1]
	e.out.WriteString(")")
}

func (e *expansion) unknown(name model.Text) {
	names := Names()
	for _, each := range e.own {
		names = append(names, each.Name)
	}
	mistake := e.fail(diag.UnknownName, name.At(0, len(name.Value)),
		fmt.Sprintf(`declare it, as in patterns: %s: "[a-z]+", or use one that docs/grok.md lists`, name.Value), "there is no grok pattern %q", name.Value)
	suggest(mistake, name, names)
}

func suggest(mistake *diag.Diagnostic, name model.Text, names []string) {
	nearest, isNear := diag.Nearest(name.Value, names)
	if isNear {
		mistake.Help = fmt.Sprintf("did you mean %q?\n%s", nearest, mistake.Help)
	}
	if isNear && diag.IsTypo(name.Value, nearest) {
		mistake.Fix = name.FixTo(nearest)
	}
}

// capture reads a name, with any type after a colon.
func (e *expansion) capture(target model.Text) {
	name, typeName, hasType := strings.Cut(target.Value, ":")
	capture := Capture{Kind: model.String}
	at := target.At(0, len(name))
	switch {
	case dottedName.MatchString(name):
		capture.Path = strings.Split(name, ".")
	case keysName.MatchString(name):
		capture.Path = strings.Split(name[1:len(name)-1], "][")
	default:
		e.fail(diag.Syntax, at, "write a name such as port, src.port or [src][port]", "%q is no name for a capture", name)
		return
	}
	if hasType {
		capture.Kind = kinds[typeName]
	}
	if capture.Kind == 0 {
		written := target.Part(len(name)+1, len(target.Value))
		mistake := e.fail(diag.TypeMismatch, written.At(0, len(typeName)), "write int, float, boolean or string", "a capture cannot have the type %q", typeName)
		suggest(mistake, written, []string{"int", "float", "boolean", "string"})
	}
	e.captures = append(e.captures, capture)
	e.places = append(e.places, at)
}
