package expr

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// respelling rewrites syntax from another language, or text that lacks its quotes, as pipec spells it.
type respelling struct {
	// pattern is sought outside strings. Its first group is replaced.
	pattern *regexp.Regexp
	// complaint is the message. A %s in it stands for the first word of that group.
	complaint string
	// respell takes the text of each group, and gives "" if there is no such spelling.
	respell func(groups []string) string
}

func always(text string) func([]string) string { return func([]string) string { return text } }

func quoted(groups []string) string { return quote(groups[1]) }

const (
	noOperator  = "there is no %s operator"
	needsQuotes = "%s needs quotes"
	// notOperator matches a character that is no part of an operator, so that the = in <= is not taken for a lone =.
	notOperator = `[^=!<>~&|]`
	// afterComparison matches the end of a comparison with a constant. An & or a | after that is meant as logic, not for bits.
	afterComparison = `[=<>]\s*(?:\d+|'[^']*'|"[^"]*")\)?\s+`
	nullWord        = `(?i:null|none|nil)\b`
)

var (
	unquotedDate = regexp.MustCompile(`(?:^|[^\w.])(\d{4}(?:-\d\d-\d\d|/\d\d/\d\d)(?:T[\d:.]+(?:Z|[+-]\d\d:\d\d)?)?)(?:$|[^\w.])`)

	comparisons = map[string]string{"eq": "==", "ne": "!=", "gt": ">", "ge": ">=", "lt": "<", "le": "<=", "=>": ">=", "=<": "<=", "<>": "!="}
	textTests   = map[string]string{"startswith": "startsWith", "endswith": "endsWith", "contains": "contains", "matches": "matches"}
)

// respellings are in order of precedence, for text that several match.
var respellings = []respelling{
	{regexp.MustCompile(`([“‘][^“”‘’]*[”’])`), "%s is in typographic quotes", func(g []string) string { return quote(strings.Trim(g[1], "“”‘’")) }},
	{regexp.MustCompile(`(([=!])~\s*(?:/((?:[^/\\]|\\.)+)/)?)`), "there is no ~ operator", regexTest},
	{regexp.MustCompile(`\s((?i:is\s+not)\s+` + nullWord + `)`), noOperator, always("!= null")},
	{regexp.MustCompile(`\s((?i:is)\s+` + nullWord + `)`), noOperator, always("== null")},
	{regexp.MustCompile(`\s((?i:is\s+not))\s`), noOperator, always("!=")},
	{regexp.MustCompile(`\s((?i:is))\s`), noOperator, always("==")},
	{regexp.MustCompile(`(!={2,})`), noOperator, always("!=")},
	{regexp.MustCompile(`(={3,})`), noOperator, always("==")},
	{regexp.MustCompile(notOperator + `(=>|=<|<>)`), noOperator, func(g []string) string { return comparisons[g[1]] }},
	{regexp.MustCompile(`\s(-?(eq|ne|gt|ge|lt|le))\s`), noOperator, func(g []string) string { return comparisons[g[2]] }},
	{regexp.MustCompile(notOperator + `(=)(?:` + notOperator + `)`), noOperator, always("==")},
	{regexp.MustCompile(afterComparison + `(&)\s+\(?[\pL_]`), noOperator, always("and")},
	{regexp.MustCompile(afterComparison + `(\|)\s+\(?[\pL_][\w.]*\s`), noOperator, always("or")},
	{regexp.MustCompile(`\s((?i:in)\s*\(([^()]*,[^()]*|['"\d][^()]*)\))`), "a list stands in square brackets", func(g []string) string { return "in [" + g[2] + "]" }},
	{regexp.MustCompile(`\b(AND|OR|NOT|IN|And|Or|Not)\b`), noOperator, func(g []string) string { return strings.ToLower(g[1]) }},
	{regexp.MustCompile(`\s((?i:starts_?with|ends_?with|contains|matches))\s`), noOperator, func(g []string) string {
		return textTests[strings.ToLower(strings.ReplaceAll(g[1], "_", ""))]
	}},
	{regexp.MustCompile(`\s((?i:like)\s+['"](%?)([^'"%_]*)(%?)['"])`), noOperator, likeTest},
	{regexp.MustCompile(`[\w\])](\.(@[\w-]+))`), needsQuotes, func(g []string) string { return "[" + quote(g[2]) + "]" }},
	{regexp.MustCompile(`(\.?(@[\w-]+))`), needsQuotes, func(g []string) string { return "this[" + quote(g[2]) + "]" }},
	{regexp.MustCompile(`(?:^|[\s(\[,!=<>])(\.([\pL_]\w*))`), "a field does not start with a dot", func(g []string) string { return g[2] }},
	{regexp.MustCompile(`\b(\d{1,3}(?:\.\d{1,3}){3}(?:/\d\d?)?)\b`), needsQuotes, quoted},
	{unquotedDate, needsQuotes, quoted},
	{regexp.MustCompile(`(?:^|[^\w.])((?:\d+(?:ms|[smhdw]))+)\b`), "%s is no number", func(g []string) string { return "duration(" + quote(g[1]) + ")" }},
}

func regexTest(groups []string) string {
	test := "matches "
	if groups[2] == "!" {
		test = "not matches "
	}
	if groups[3] == "" {
		return test
	}
	return test + "`" + groups[3] + "`"
}

// likeTest spells SQL's like, where the only wildcards are at the ends.
func likeTest(groups []string) string {
	tests := map[[2]string]string{{"", ""}: "==", {"", "%"}: "startsWith", {"%", ""}: "endsWith", {"%", "%"}: "contains"}
	return tests[[2]string{groups[2], groups[4]}] + " " + quote(groups[3])
}

var stringLiteral = regexp.MustCompile(`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|` + "`[^`]*`")

// foreignSpelling is a place where a respelling applies.
type foreignSpelling struct {
	model.Change
	complaint string
}

// findSpellings gives the places where some respellings apply, in order.
func findSpellings(text string, among []respelling) (found []foreignSpelling) {
	strs := stringLiteral.FindAllStringIndex(text, -1)
	isTaken := make([]bool, len(text)+1)
	for _, str := range strs {
		for i := str[0]; i < str[1]; i++ {
			isTaken[i] = true
		}
	}
	for _, r := range among {
		for _, match := range r.pattern.FindAllStringSubmatchIndex(text, -1) {
			start, end := match[2], match[3]
			spelling := r.respell(groupTexts(text, match))
			if isTaken[start] || spelling == "" || spelling == text[start:end] {
				continue
			}
			for i := start; i < end; i++ {
				isTaken[i] = true
			}
			word := strings.TrimPrefix(strings.Fields(text[start:end])[0], ".")
			found = append(found, foreignSpelling{model.Change{Start: start, End: end, Text: spelling}, strings.Replace(r.complaint, "%s", word, 1)})
		}
	}
	slices.SortFunc(found, func(a, b foreignSpelling) int { return a.Start - b.Start })
	return slices.CompactFunc(found, func(a, b foreignSpelling) bool { return max(a.Start, b.Start) < min(a.End, b.End) })
}

func groupTexts(text string, match []int) (groups []string) {
	for bounds := range slices.Chunk(match, 2) {
		groups = append(groups, text[max(0, bounds[0]):max(0, bounds[1])])
	}
	return groups
}

// foreignLiterals gives our spelling of the constants that other languages write differently.
var foreignLiterals = map[string]string{
	"True": "true", "TRUE": "true", "False": "false", "FALSE": "false",
	"None": "null", "NULL": "null", "Null": "null", "Nil": "null", "undefined": "null",
}

// fieldSpelling writes a key as the start of a path in an expression.
func fieldSpelling(key string) string {
	if types.IsName(key) && !slices.Contains(keywords, key) {
		return key
	}
	return "this[" + quote(key) + "]"
}
