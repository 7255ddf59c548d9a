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
	"github.com/pipec-dev/pipec/compiler/model"
)

// parserConfig names count, sum and the spec's functions, so that the parser does not read them as its own.
func (t *typer) parserConfig() *conf.Config {
	config := &conf.Config{MaxNodes: maxNodes, Functions: conf.FunctionsTable{"count": nil, "sum": nil}}
	for _, own := range t.Functions {
		if !own.Broken && strings.Contains(t.Value, own.Name) {
			config.Functions[own.Name] = nil
		}
	}
	return config
}

const maxNodes = 100_000

// parse gives the syntax tree, or reports why there is none.
func (t *typer) parse() ast.Node {
	t.lex()
	tree, err := parser.ParseWithConfig(t.withoutWideIntegers(), t.parserConfig())
	if err == nil && !t.refuseSpellings(unquotedDates) {
		t.doubtComment()
		return tree.Node
	}
	if err == nil || t.refuseSpellings(respellings) {
		return nil
	}
	complaint := &file.Error{Message: err.Error()}
	errors.As(err, &complaint)
	at := t.span(complaint.Location)
	message, help := t.explainSyntax(&at, complaint.Message)
	t.advise(t.Diags.Errorf(diag.Syntax, t.At(at.start, at.end), "%s", message), help)
	return nil
}

// unquotedDates parse, as a subtraction or a division.
var unquotedDates = []respelling{{unquotedDate, "%s is read as arithmetic, not as a date", quoted}}

// refuseSpellings reports the first of the places that another spelling would mend, with a fix for them all.
func (t *typer) refuseSpellings(among []respelling) (isRefused bool) {
	found := findSpellings(t.Value, among)
	if found == nil {
		return false
	}
	changes := make([]model.Change, len(found))
	for i, spelling := range found {
		changes[i] = spelling.Change
	}
	first := found[0]
	mistake := t.Diags.Errorf(diag.Syntax, t.At(first.Start, first.End), "%s", first.complaint)
	t.advise(mistake, t.writing(span{0, len(t.Value)}, changes))
	word := unquotedWord.FindStringSubmatch(stringLiteral.ReplaceAllString(t.Value, "''"))
	if word != nil && !slices.Contains([]string{"true", "false", "null"}, word[1]) {
		mistake.Fix = nil
		mistake.Help = fmt.Sprintf("write == in place of =, and text in quotes, as in %s; a bare word is a field", quote(word[1]))
	}
	if mistake.Help == "" {
		mistake.Help = fmt.Sprintf("write %s in place of %s", strings.TrimSpace(first.Text), strings.TrimSpace(t.Value[first.Start:first.End]))
	}
	return true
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
	unquotedWord      = regexp.MustCompile(`[^=!<>]=\s*(\pL\w*)(?:\s|\)|$)`)
	bitOperator       = regexp.MustCompile(`[^&|][&|][^&|]|<<|>>`)
	plainText         = regexp.MustCompile(`^[^()\[\]'"=<>]*$`)
	recordInPredicate = regexp.MustCompile(`,\s*\{[^{}]*$`)
)

// explainSyntax rewords the parser's complaint, and recognises the usual traps. It may move the caret.
func (t *typer) explainSyntax(at *span, complaint string) (message string, help advice) {
	found := t.Value[at.start:at.end]
	switch {
	case strings.TrimSpace(t.Value) == "":
		return "the expression is empty", advice{help: `for an empty string, write {value: ""}`}
	case strings.Contains(complaint, "char escape"):
		at.start = max(0, strings.LastIndexByte(t.Value[:at.end], '\\'))
		return fmt.Sprintf("%s is no escape in a quoted string", t.Value[at.start:at.end]),
			advice{changes: t.inBackticks(at.start), more: "put the string in backticks, where a backslash stands for itself: `\\d+`"}
	case strings.Contains(complaint, "not terminated"):
		return "the string has no closing quote", advice{}
	case strings.Contains(complaint, "(??) cannot be mixed"):
		return fmt.Sprintf("?? and %s need parentheses between them", found), advice{help: fmt.Sprintf("write (x ?? y) %s z", found)}
	}
	keyword, isKeyword := t.keywordAsField(at)
	next := t.tokenAt(at.end)
	switch {
	case isKeyword && slices.Contains(textKeywords, keyword) && next < len(t.tokens) && t.tokens[next].Value == "(":
		return keyword + " is a keyword", advice{help: fmt.Sprintf("it is an operator: write s %s 'text'", keyword)}
	case isKeyword:
		return keyword + " is a keyword", advice{changes: t.replace(*at, fieldSpelling(keyword)), more: "to read a field of that name, write " + fieldSpelling(keyword)}
	case strings.Contains(complaint, "EOF") || strings.Contains(complaint, "end of expression"):
		return "the expression ends too early", advice{help: "complete it, and close every bracket"}
	case bitOperator.MatchString(stringLiteral.ReplaceAllString(t.Value, "''")):
		return "there are no operators on bits", advice{help: "for logic, write and or or; to test the bit of value 4, write floor(x / 4) % 2 == 1"}
	case found == "*" && strings.HasSuffix(t.Value[:at.start], "count("):
		return "count takes no *", t.writing(span{0, len(t.Value)}, t.replace(*at, ""))
	case strings.EqualFold(found, "like") || strings.EqualFold(found, "ilike"):
		return "there is no like operator", advice{help: "write s matches `pattern`, with .* for % and . for _"}
	case found == "#":
		return "# is only valid in a predicate", advice{help: "call any, all, filter and map as functions: any(tags, # == 'x')"}
	case found == ":" && recordInPredicate.MatchString(t.Value[:at.start]):
		return "a record needs parentheses here, where braces would enclose the predicate", advice{help: "write map(list, ({name: #}))"}
	case strings.HasPrefix(complaint, "unexpected token") && !plainText.MatchString(t.Value):
		return "unexpected " + found + " in the expression", advice{}
	case strings.HasPrefix(complaint, "unexpected token"):
		return "unexpected " + found + " in the expression", advice{help: `text needs quotes of its own: "'text'", or {value: "text"}`}
	default:
		return strings.TrimPrefix(complaint, "compilation failed: "), advice{}
	}
}

// inBackticks gives the changes to the quotes of the string around an offset. It is nil if the string has a backslash
// that is meant as an escape.
func (t *typer) inBackticks(offset int) []model.Change {
	for _, bounds := range stringLiteral.FindAllStringIndex(t.Value, -1) {
		start, end := bounds[0], bounds[1]
		hasEscape := strings.Contains(t.Value[start:end], `\\`) || strings.Contains(t.Value[start:end-1], `\`+t.Value[start:start+1])
		if start < offset && offset < end && !hasEscape {
			return []model.Change{{Start: start, End: start + 1, Text: "`"}, {Start: end - 1, End: end, Text: "`"}}
		}
	}
	return nil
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
