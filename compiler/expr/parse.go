package expr

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/parser/lexer"

	"github.com/pipec-dev/pipec/compiler/diag"
)

// Naming count and sum keeps the parser from reading them as its own functions over lists.
var parserConfig = &conf.Config{
	MaxNodes:  maxNodes,
	Functions: conf.FunctionsTable{"count": nil, "sum": nil},
}

const maxNodes = 100_000

// parse gives the syntax tree, or reports why there is none.
func (t *typer) parse() ast.Node {
	t.lex()
	tree, err := parser.ParseWithConfig(t.withoutWideIntegers(), parserConfig)
	if err == nil {
		return tree.Node
	}
	mistake := &file.Error{Message: err.Error()}
	errors.As(err, &mistake)
	at := t.span(mistake.Location)
	message, help := t.explainSyntax(&at, mistake.Message)
	t.Diags.Errorf(diag.Syntax, t.At(at.start, at.end), "%s", message).Help = help
	return nil
}

// withoutWideIntegers turns the integers that the parser would refuse into zeros of the same length.
// number reads them from the original text.
func (t *typer) withoutWideIntegers() string {
	text := []byte(t.Value)
	for _, token := range t.tokens {
		if !token.Is(lexer.Number) {
			continue
		}
		if integer, ok := parseInteger(token.Value); ok && !integer.IsInt64() {
			at := t.span(token.Location)
			copy(text[at.start:at.end], strings.Repeat("0", at.end-at.start))
		}
	}
	return string(text)
}

func parseInteger(text string) (*big.Int, bool) {
	text = strings.ReplaceAll(text, "_", "")
	if integer, ok := new(big.Int).SetString(text, 10); ok {
		return integer, true
	}
	return new(big.Int).SetString(text, 0)
}

var (
	keywords          = []string{"in", "not", "let", "matches", "contains", "startsWith", "endsWith", "and", "or", "if", "else"}
	textKeywords      = []string{"matches", "contains", "startsWith", "endsWith"}
	atName            = regexp.MustCompile(`^@[\w-]+`)
	recordInPredicate = regexp.MustCompile(`,\s*\{[^{}]*$`)
	// foreign gives the spelling of operators from other languages.
	foreign = map[string]string{"=": "==", "&": "and", "AND": "and", "OR": "or", "NOT": "not", "IN": "in", "is": "==", "like": "matches"}
)

// explainSyntax rewords the parser's complaint, and recognises the usual traps. It may move the caret.
func (t *typer) explainSyntax(at *span, complaint string) (message, help string) {
	found := t.Value[at.start:at.end]
	switch {
	case strings.TrimSpace(t.Value) == "":
		return "the expression is empty", `for an empty string, write {value: ""}`
	case strings.Contains(complaint, "char escape"):
		at.start = max(0, strings.LastIndexByte(t.Value[:at.end], '\\'))
		return fmt.Sprintf("%s is no escape in a quoted string", t.Value[at.start:at.end]),
			"put the string in backticks, where a backslash stands for itself: `\\d+`"
	case strings.Contains(complaint, "not terminated"):
		return "the string has no closing quote", ""
	case strings.Contains(complaint, "(??) cannot be mixed"):
		return fmt.Sprintf("?? and %s need parentheses between them", found), fmt.Sprintf("write (x ?? y) %s z", found)
	case found == "~" || strings.HasPrefix(t.Value[at.start:], "=~"):
		return "there is no ~ operator", "write s matches `pattern`"
	case atName.MatchString(t.Value[at.start:]):
		name := atName.FindString(t.Value[at.start:])
		at.end = at.start + len(name)
		if parent, nested := strings.CutSuffix(t.Value[:at.start], "."); nested && parent != "" {
			return name + " needs quotes", fmt.Sprintf("write %s[%q]", parent, name)
		}
		return name + " needs quotes", fmt.Sprintf("write this[%q]", name)
	}
	if keyword, ok := t.keywordAsField(at); ok {
		help = fmt.Sprintf("to read a field of that name, write this[%q]", keyword)
		if next := t.tokenAt(at.end); slices.Contains(textKeywords, keyword) && next < len(t.tokens) && t.tokens[next].Value == "(" {
			help = fmt.Sprintf("it is an operator: write s %s 'text'", keyword)
		}
		return keyword + " is a keyword", help
	}
	switch {
	case strings.Contains(complaint, "EOF") || strings.Contains(complaint, "end of expression"):
		return "the expression ends too early", "complete it, and close every bracket"
	case foreign[found] != "":
		return fmt.Sprintf("there is no %s operator", found),
			"write " + t.Value[:at.start] + foreign[found] + strings.TrimLeft(t.Value[at.end:], "=")
	case found == "#":
		return "# is only valid in a predicate", "call any, all, filter and map as functions: any(tags, # == 'x')"
	case found == ":" && recordInPredicate.MatchString(t.Value[:at.start]):
		return "a record needs parentheses here, where braces would enclose the predicate", "write map(list, ({name: #}))"
	case found == ".":
		return "a field does not start with a dot", "write " + t.Value[:at.start] + t.Value[at.end:]
	case strings.HasPrefix(complaint, "unexpected token"):
		return "unexpected " + found + " in the expression", `text needs quotes of its own: "'text'", or {value: "text"}`
	default:
		return strings.TrimPrefix(complaint, "compilation failed: "), ""
	}
}

// keywordAsField finds a keyword that stands where a field was meant. The parser stops at it, or, after
// not, let and if, one token later.
func (t *typer) keywordAsField(at *span) (string, bool) {
	stop := t.tokenAt(at.start)
	for i := min(stop, len(t.tokens)-1); i >= max(0, stop-1); i-- {
		token := t.tokens[i]
		wantsOperand := i == 0 || t.tokens[i-1].Is(lexer.Operator) && t.tokens[i-1].Value != "." &&
			t.tokens[i-1].Value != "#" && t.tokens[i-1].Value != "not" || nesting(t.tokens[i-1]) > 0
		followedByDot := i < stop && stop < len(t.tokens) && t.tokens[stop].Value == "."
		if token.Is(lexer.Operator, keywords...) && wantsOperand && !followedByDot {
			*at = t.span(token.Location)
			return token.Value, true
		}
	}
	return "", false
}
