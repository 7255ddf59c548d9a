package grok

import (
	"regexp"
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
)

// foreign has the syntax of other grok tools that RE2 lacks, or would read as something else.
var foreign = []struct {
	syntax     *regexp.Regexp
	what, help string
	// instead, if not empty, is a template for what to write in its place.
	instead string
}{
	{regexp.MustCompile(`^\(\?<?[=!]`), "look-ahead or look-behind", `match that text itself, outside the capture; or use \b, or a class such as [^,]`, ""},
	{regexp.MustCompile(`^\(\?>`), "atomic group", "write (?: instead; matching takes linear time without it", "(?:"},
	{regexp.MustCompile(`^([*+?])\+`), "possessive repeat", "leave out the last +; matching takes linear time without it", "$1"},
	{regexp.MustCompile(`^\{,(\d+)\}`), "count without a minimum", "put 0 before the comma", "{0,$1}"},
	{regexp.MustCompile(`^\\(?:[1-9]\b|[kg][<'])`), "back-reference", "capture both texts, and compare them in a later step", ""},
	{regexp.MustCompile(`^\\h`), `\h`, "write [[:xdigit:]]", "[[:xdigit:]]"},
	{regexp.MustCompile(`^\\[ZRe]`), "such escape", `for \Z write \n?\z, for \R write \r?\n, and for \e write \x1b`, ""},
	{regexp.MustCompile(`^\\u([[:xdigit:]]{4})`), `\u`, `write the code as in \x{e9}`, `\x{$1}`},
	{regexp.MustCompile(`^\(\?(?:#|[im]*x)`), "comment or free spacing", "leave it out, and split a long pattern into named ones under patterns", ""},
	{regexp.MustCompile(`^%\{(?:[^\d}][^}]*)?\}?`), "such reference", `write %{NAME}, %{NAME:field} or %{NAME:field:int}; for the text itself, write %\{`, ""},
}

func (e *expansion) refuseForeign(text model.Text, i int) {
	rest := text.Value[i:]
	if !strings.ContainsAny(rest[:1], `(*+?{\%`) || rest[0] == '%' && verbatim.MatchString(rest) {
		return
	}
	for _, each := range foreign {
		found := each.syntax.FindString(rest)
		if found == "" {
			continue
		}
		mistake := e.fail(diag.Syntax, text.At(i, i+len(found)), each.help, "the grok pattern has `%s`, but its syntax has no %s", found, each.what)
		if each.instead != "" {
			mistake.Fix = text.Fix(model.Change{Start: i, End: i + len(found), Text: each.syntax.ReplaceAllString(found, each.instead)})
		}
		return
	}
}

var referenceInside = regexp.MustCompile(`%\{\w+[:}]`)

// checkClass refuses a reference, a nested class or && inside a class of characters. RE2 would read those as plain
// characters.
func (e *expansion) checkClass(set model.Text) {
	members := escape.ReplaceAllString(set.Value[1:], "x")
	at := set.At(0, len(set.Value))
	switch {
	case referenceInside.MatchString(members):
		e.fail(diag.Syntax, at, `to match the brackets themselves, write \[ and \]`, "a grok pattern cannot stand inside a class of characters")
	case strings.Contains(members, "&&") || strings.Contains(members, "["):
		e.fail(diag.Syntax, at, `list the characters in one class, and write \[ for the bracket itself`, "a class of characters cannot contain another, or &&")
	}
}
