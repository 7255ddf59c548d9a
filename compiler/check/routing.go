package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/expr"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// ruleChecker goes through one source's rules in order.
type ruleChecker struct {
	*checker
	source *model.Source
	meta   *types.Type
	// taken has, for each field, what earlier rules match.
	taken map[string]*coverage
	// catchAll is the rule after which no event is left, if there is one.
	catchAll *model.Rule
	// byContent is the first rule so far that reads .message, or nil.
	byContent *model.Rule
}

func (c *checker) checkRules(source *model.Source, meta *types.Type) {
	r := &ruleChecker{checker: c, source: source, meta: meta, taken: map[string]*coverage{}}
	for _, rule := range source.Routing.Rules {
		field := r.field(rule)
		var patterns []pattern
		for _, value := range rule.Values {
			if rule.Type != model.Regex {
				patterns = append(patterns, pattern{kind: rule.Type, text: value.Value})
				continue
			}
			regex := c.Regex(value)
			if regex != nil {
				patterns = append(patterns, patternOf(regex))
			}
		}
		if field != types.Unknown && len(patterns) == len(rule.Values) {
			fitsAFile := r.checkGlobs(rule, patterns)
			if fitsAFile {
				r.reach(rule, field, patterns)
			}
		}
		if r.byContent == nil && field != types.Unknown && rule.Field.Path[0].Key == "message" {
			r.byContent = rule
		}
		r.checkFormat(&rule.SourceType, rule)
	}
	r.checkFormat(source.Routing.Default, nil)
}

// headedFormats cannot read a record without the header at the start of its input.
var headedFormats = []string{"csv", "w3c", "zeek_tsv", "zeek_tsv_lenient"}

// checkFormat reports a parser that needs whole inputs, and would get single records. rule is nil for the default.
func (r *ruleChecker) checkFormat(choice *model.Choice, rule *model.Rule) {
	if choice == nil || r.byContent == nil {
		return
	}
	parser := r.parsers.byName[choice.Value]
	if parser == nil || parser.Format == nil || parser.Format.Value == r.source.Format.Value || !slices.Contains(headedFormats, parser.Format.Value) {
		return
	}
	mistake := r.errorf(diag.BadPipeline, choice.Pos, "the parser %q reads %s, which needs its header, but a rule on the content has cut the input into records by then",
		parser.Name, parser.Format.Value)
	mistake.Notes = []diag.Note{{Pos: r.byContent.Pos, Message: "this rule reads the content"}}
	mistake.Help = "choose this type by a field of the driver, in a rule above those on .message; or give it a source of its own"
	if rule != nil && rule.Field.Path != nil && rule.Field.Path[0].Key != "message" {
		mistake.Help = "move this rule above those on .message"
	}
}

// field gives the type of what a rule reads, or Unknown after a mistake.
func (r *ruleChecker) field(rule *model.Rule) *types.Type {
	if !r.Path(&rule.Field, "a rule", model.Index) {
		return types.Unknown
	}
	rule.Field.Path = joinAttribute(r.source.Driver, rule.Field.Path)
	path, driver := rule.Field.Path, r.source.Driver
	switch root := path[0].Key; {
	case root == "message" && len(path) == 1:
		return types.Of(model.String)
	case root == "message":
		return types.Any
	case (root == "source_type" || root == "sourcetype") && driver.Arrival == model.Pull:
		r.errorf(diag.PullSourceType, rule.Field.Source.Pos, "a message that is pulled from %s has no %s, so this rule could never match", driver.Name, root).Help =
			driverFieldHelp(driver, root) + "\n" +
				fmt.Sprintf("or a field inside the body: match_field: \".message.%s\"\n", root) +
				"or give the whole feed one type: source_type: " + types.Quote(rule.SourceType.Value) + " in place of routing"
		return types.Unknown
	}
	field := r.Read(rule.Field, r.meta)
	switch {
	case field == types.Unknown && r.meta.Field(path[0].Key).Gone != nil:
		mistake := &(*r.Diags)[len(*r.Diags)-1]
		inBody := "." + types.PathText(append(model.Path{{Key: "message"}}, path...))
		mistake.Help = strings.TrimPrefix(mistake.Help+"\nfor a field inside the body, write "+types.Quote(inBody), "\n")
	case field.Excludes(types.Scalar):
		r.errorf(diag.TypeMismatch, rule.Field.Source.Pos, "a rule matches text, but %s is %s", types.PathText(path), types.Describe(field.Kinds)).Help =
			fmt.Sprintf("name one of its fields: \".%s.name\"", types.PathText(path))
		return types.Unknown
	}
	return field
}

func driverFieldHelp(driver *model.Driver, name string) string {
	label := fmt.Sprintf("what the publisher sets: match_field: \".%s.%s\"", driver.LabelField, name)
	if driver.DefaultField == "" {
		return "match " + label
	}
	return fmt.Sprintf("match its %[1]s: match_field: \".%[1]s\"\nor %s", driver.DefaultField, label)
}

// reach reports a rule that can match nothing, or only what earlier rules take. Otherwise it records what the rule takes.
func (r *ruleChecker) reach(rule *model.Rule, field *types.Type, patterns []pattern) {
	name := types.PathText(rule.Field.Path)
	if r.taken[name] == nil {
		r.taken[name] = newCoverage()
	}
	taken := r.taken[name]
	if field.IsListed() {
		patterns = r.possibleValues(rule, field, patterns)
		if patterns == nil {
			return
		}
	}
	earlier := []*model.Rule{r.catchAll}
	if r.catchAll == nil {
		earlier = taken.rulesCovering(patterns)
	}
	if earlier != nil {
		mistake := r.errorf(diag.UnreachableRule, rule.Pos, "this rule can never match: the first match wins, and all that it would take is taken before")
		mistake.Help = "move it above the broader rule, or remove it"
		for _, other := range earlier {
			mistake.Notes = append(mistake.Notes, diag.Note{Pos: other.Pos, Message: "this rule comes first"})
		}
		return
	}
	for _, p := range patterns {
		taken.add(p, rule)
	}
	if !field.MayBeNull() && taken.coversAll(field) {
		r.catchAll = rule
	}
}

// possibleValues turns patterns into the listed values that they match. It gives nil if one matches none.
func (r *ruleChecker) possibleValues(rule *model.Rule, field *types.Type, patterns []pattern) (exact []pattern) {
	for i, p := range patterns {
		before := len(exact)
		if p.kind == model.Exact && field.Allows(types.Quote(p.text)) {
			exact = append(exact, p)
			continue
		}
		for value := range field.Values() {
			text, _ := types.Unquote(value)
			if p.matches(text) {
				exact = append(exact, pattern{kind: model.Exact, text: text})
			}
		}
		if len(exact) == before {
			value := rule.Values[i]
			mistake := r.errorf(diag.NeverMatches, value.Pos, "the source reads no %s that matches %q", types.PathText(rule.Field.Path), value.Value)
			mistake.Help = expr.EnumHelp(types.Quote(value.Value), slices.Collect(field.Values()))
			mistake.Fix = expr.NameFix(value, unquoted(field))
			return nil
		}
	}
	return exact
}

func unquoted(listed *types.Type) (texts []string) {
	for value := range listed.Values() {
		text, _ := types.Unquote(value)
		texts = append(texts, text)
	}
	return texts
}
