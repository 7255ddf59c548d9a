package emit

import (
	"fmt"
	"go/token"
	"go/types"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/function"
)

// names hands out Go identifiers, each once, and counts how often each was asked for. Text from a spec enters generated
// code only as such an identifier, as a literal or as a comment.
type names map[string]int

// reservedNames gives a set in which the names of packages, and the fixed names of generated code, are already taken.
func reservedNames() names {
	n := names{}
	for _, taken := range strings.Fields(`c e g p w env meta next text ok element fields main wire components
		column deduplicate delivery detect driver event flow intake mmdb multiline ocsf parquetfile pattern program redact routing sample scan scrub secret setting sigma spool state strings
		summarize table template time trial value whatwg`) {
		n[taken] = 1
	}
	for _, format := range formats {
		n[path.Base(format.folder)] = 1
	}
	for _, row := range function.All() {
		n[path.Base(row.Package)] = 1
	}
	return n
}

// importAlias matches the names that qual gives to packages, such as filesink.
var importAlias = regexp.MustCompile(`^[a-z0-9]+(source|sink|fn)$`)

// fresh makes an unexported identifier from the words of some texts.
func (n names) fresh(texts ...string) string {
	name := camel(texts...)
	if name == "" || !unicode.IsLetter(rune(name[0])) {
		name = "v" + name
	}
	// All the leading capitals become lower case, so that an initialism stays in one case.
	end := max(1, len(name)-len(strings.TrimLeftFunc(name, unicode.IsUpper)))
	name = strings.ToLower(name[:end]) + name[end:]
	if token.IsKeyword(name) || types.Universe.Lookup(name) != nil || importAlias.MatchString(name) {
		name += "Value"
	}
	for base := name; n[name] > 0; {
		n[base]++
		name = fmt.Sprint(base, n[base])
	}
	n[name]++
	return name
}

// initialisms are the words that Go spells in capitals. The fields of each driver's Config follow this list too.
var initialisms = strings.Fields("api arn aws ca dns http id ip json rfc sasl ssh tls uid url")

// camel joins the ASCII words of texts in CamelCase.
func camel(texts ...string) string {
	const longest = 60
	var name strings.Builder
	separates := func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for _, word := range strings.FieldsFunc(strings.Join(texts, " "), separates) {
		if slices.Contains(initialisms, word) {
			word = strings.ToUpper(word)
		}
		name.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return name.String()[:min(name.Len(), longest)]
}

// at names a place in the spec, the same from any working directory.
func at(pos diag.Pos) string { return fmt.Sprintf("%s:%d", filepath.Base(pos.File), pos.Line) }

// comment gives a comment of one line of printable text, whatever the arguments hold, and cuts a long one.
func comment(format string, args ...any) *jen.Statement {
	text := strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, fmt.Sprintf(format, args...))
	words := []rune(strings.Join(strings.Fields(text), " "))
	const longest = 140
	if len(words) > longest {
		words = append(words[:longest], '…')
	}
	return jen.Comment("// " + string(words))
}

// lines is a composite literal's body with each element on its own line, in the order given.
func lines(elements ...jen.Code) *jen.Statement {
	return jen.Custom(jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}, elements...)
}

func keyed(key string, v jen.Code) *jen.Statement { return jen.Id(key).Op(":").Add(v) }

func literals(texts []string) []jen.Code {
	codes := make([]jen.Code, len(texts))
	for i, text := range texts {
		codes[i] = jen.Lit(text)
	}
	return codes
}

// raw is a string literal, in backquotes where that saves escapes.
func raw(text string) *jen.Statement {
	if strings.ContainsAny(text, `"\`) && strconv.CanBackquote(text) {
		return jen.Id("`" + text + "`")
	}
	return jen.Lit(text)
}

func integer(n int64) *jen.Statement { return jen.Id(strconv.FormatInt(n, 10)) }
