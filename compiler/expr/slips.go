package expr

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// This file finds expressions that would run, but would not do what their author means.

// expectQuotes reports text that lacks its quotes, as in `source_type == okta`: word is no known field, but it is
// one of the values of the other side.
func (t *typer) expectQuotes(word, other value) {
	name := t.text(word.at)
	if !types.IsName(name) || !word.isUndeclared || !other.typ.IsListed() || !other.typ.Allows(types.Quote(name)) {
		return
	}
	mistake := t.errorf(diag.UnknownField, word.at, "%s is read as a field, but it is one of the values of %s", name, t.text(other.at))
	t.advise(mistake, t.writing(word.at, t.wrap(word.at, "'", "'")).saying("for the text").or("for a field, write this."+name))
}

// expectCase reports a constant that can never match because of its case, as in lower(x) == 'GET'.
func (t *typer) expectCase(subject, other value) bool {
	text, isText := other.constantText()
	recased := recase(text, subject.typ.Meaning)
	if !isText || recased == text {
		return true
	}
	lacks := "capital letters"
	if subject.typ.Meaning == types.UpperCase {
		lacks = "small letters"
	}
	mistake := t.errorf(diag.NeverMatches, other.at, "%s has no %s, so it never matches %s", t.text(subject.at), lacks, t.text(other.at))
	t.advise(mistake, t.writing(other.at, t.replace(other.at, quote(recased))))
	return false
}

// expectWholeOrder reports text that would fall back from its declared order to the alphabet.
func (t *typer) expectWholeOrder(v value) bool {
	if !v.typ.LostOrder || v.typ.Order != nil {
		return true
	}
	t.errorf(diag.Unordered, v.at, "%s may have a value outside its @ordered() choice here, so it would order alphabetically", t.text(v.at)).Help =
		"give it only declared values, also as a default; or add the other values to the choice"
	return false
}

var numeral = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`)

// doubtNumeral warns of an ordering against digits in quotes, such as port > '99'.
func (t *typer) doubtNumeral(op operation, subject, other value) {
	text, _ := other.constantText()
	doubt := t.doubtf(diag.Unordered, op.span(), "%s is text, so %s goes by the alphabet, where '99' comes after '100', and is false for a number", t.text(other.at), op.name)
	changes := append(t.wrap(subject.at, "float(", ")"), t.replace(other.at, text)...)
	slices.SortStableFunc(changes, func(a, b model.Change) int { return a.Start - b.Start })
	t.advise(doubt, t.writing(op.span(), changes))
}

// doubtNetworks warns of == or in with networks, which compare the text.
func (t *typer) doubtNetworks(op operation, subject, networks value) {
	isWide := func(v value) bool {
		text, _ := v.constantText()
		return isNetwork(text) && !strings.HasSuffix(text, "/0") // comparing a firewall rule's network with 0.0.0.0/0 is meant as text
	}
	if isWide(networks) || slices.ContainsFunc(networks.elements, isWide) {
		doubt := t.doubtf(diag.NeverMatches, networks.at, "%s compares text, and no address is spelled as a network", op.name)
		t.advise(doubt, t.networkAdvice(op, subject, networks))
	}
}

func isConstant(v value) bool {
	_, ok := v.constant()
	return ok
}

// isBracketedField reports whether v is a list of one field, which is how Logstash writes the field itself.
func isBracketedField(v value) bool {
	if len(v.elements) != 1 {
		return false
	}
	_, isField := v.elements[0].node.(model.Field)
	return isField
}

func (t *typer) withoutBrackets(op operation, list value) advice {
	return t.writing(op.span(), t.replace(list.at, t.text(list.elements[0].at))).saying("for the field")
}

func (t *typer) refuseBracketedField(of value) {
	if isBracketedField(of) {
		t.errorf(diag.Syntax, of.at, "%s is a list with one element, not a field", t.text(of.at)).Help = "write a nested field with dots, as in host.name"
	}
}

// refuseCountedTest reports count(x > 5), which counts every event since a test is never null.
func (t *typer) refuseCountedTest(arg value) {
	_, isField := arg.node.(model.Field)
	if arg.typ.Kinds != model.Bool || arg.typ.Assumed || isField || isConstant(arg) {
		return
	}
	mistake := t.errorf(diag.TypeMismatch, arg.at, "count counts what is not null, and %s never is, so this would count every event", t.text(arg.at))
	t.advise(mistake, t.writing(span{0, len(t.Value)}, t.wrap(arg.at, "", " ? 1 : null")))
}

// windowsPath starts with a drive and one backslash.
var windowsPath = regexp.MustCompile(`^.[A-Za-z]:\\[^\\]`)

// doubtEscapes warns of a backslash that was meant for a pattern or a path, and happens to make an escape.
func (t *typer) doubtEscapes(at span, text string) {
	written := t.Value[at.start:at.end]
	isRaw := strings.HasPrefix(written, "`")
	hasWordBoundary := strings.Contains(text, "\b") && strings.Contains(written, `\b`)
	if isRaw || !windowsPath.MatchString(written) && !hasWordBoundary {
		return
	}
	doubt := t.doubtf(diag.Syntax, at, "the backslashes in %s make control characters, such as a backspace or a tab", written)
	t.advise(doubt, advice{changes: t.inBackticks(at.start + 1), more: "put the string in backticks, where a backslash stands for itself"})
}

var floorDivision = regexp.MustCompile(`(?m)//\s*\d+\s*($|[-+*/%=<>!)])`)

// doubtComment warns of `a // 2`, which is division in Python but starts a comment here.
func (t *typer) doubtComment() {
	blanked := stringLiteral.ReplaceAllStringFunc(t.Value, func(text string) string { return strings.Repeat("_", len(text)) })
	place := floorDivision.FindStringIndex(blanked)
	if place != nil {
		t.doubtf(diag.Syntax, span{place[0], place[0] + len("//")}, "// starts a comment, and does not divide").Help = "for whole numbers, write floor(a / b)"
	}
}
