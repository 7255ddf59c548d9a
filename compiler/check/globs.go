package check

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// idleRule is a rule that no file of one source fits. It is reported unless another source shares the rule and can use it.
type idleRule struct {
	rule    diag.Pos
	mistake diag.Diagnostic
}

// checkGlobs records a rule that fits none of the paths or names that a file source can read, and then gives false.
// A rule that discards is exempt, since it may be there as a precaution.
func (r *ruleChecker) checkGlobs(rule *model.Rule, patterns []pattern) bool {
	field, paths := types.PathText(rule.Field.Path), r.globs()
	names := make([]string, len(paths))
	for i, glob := range paths {
		names[i] = path.Base(glob)
	}
	fitsPath := slices.ContainsFunc(patterns, func(p pattern) bool { return slices.ContainsFunc(paths, p.mayMatchGlob) })
	fitsName := slices.ContainsFunc(patterns, func(p pattern) bool {
		return !strings.Contains(p.text, "/") && slices.ContainsFunc(names, p.mayMatchGlob)
	})
	isIdle := field == "path" && !fitsPath || field == "name" && !fitsName
	if paths == nil || !isIdle || rule.SourceType.Discard {
		r.usefulRules[rule.Pos.String()] = true
		return true
	}
	value := rule.Values[0]
	globs := paths
	if field == "name" {
		globs = names
	}
	mistake := diag.Diagnostic{
		Severity: diag.Error, Code: diag.NeverMatches, Pos: value.Pos,
		Message: fmt.Sprintf("this rule reads .%s, which is %s here, so it never matches %q", field, types.ShowValues(globs, " or "), value.Value),
		Help:    fmt.Sprintf("change the value, or the source's path; .path is all of it, as in %s, and .name its last part", paths[0]),
	}
	switch {
	case rule.Type != model.Regex && strings.Contains(value.Value, "*"):
		mistake.Help = `a value has no wildcards: write match_type: "suffix", "prefix" or "regex"`
	case fitsName:
		mistake.Help = `to match the file's name, write match_field: ".name"`
	}
	r.idleRules = append(r.idleRules, idleRule{rule.Pos, mistake})
	return false
}

func (c *checker) reportIdleRules() {
	for _, idle := range c.idleRules {
		if !c.usefulRules[idle.rule.String()] {
			*c.Diags = append(*c.Diags, idle.mistake)
		}
	}
}

// globs gives a file source's patterns, or nil if it is not known for sure what they can match.
func (r *ruleChecker) globs() (globs []string) {
	setting := model.Lookup(r.source.Config, "path")
	list, isList := setting.(model.ConfigList)
	if !isList {
		list = model.ConfigList{setting}
	}
	for _, element := range list {
		glob, isLiteral := element.(model.ConfigString)
		cleaned := path.Clean(glob.Value)
		isPlain := cleaned == strings.TrimPrefix(glob.Value, "./") && !strings.ContainsAny(cleaned, `{\`)
		if !isLiteral || r.source.Driver.Name != "file" || !isPlain {
			return nil
		}
		globs = append(globs, cleaned)
	}
	return globs
}

// mayMatchGlob reports whether a path that fits a glob may match p. It looks only at the text before the glob's first
// wildcard and after its last.
func (p pattern) mayMatchGlob(glob string) bool {
	first := strings.IndexAny(glob, "*?[")
	switch {
	case p.regex == nil && strings.Contains(p.text, "*"):
		return false
	case first < 0:
		return p.matches(glob)
	}
	start := glob[:first]
	end := strings.TrimPrefix(glob[strings.LastIndexAny(glob, "*?]")+1:], "/")
	fits := func(part pattern) bool {
		switch part.kind {
		case model.Exact:
			return doublestar.MatchUnvalidated(glob, part.text)
		case model.Prefix:
			return strings.HasPrefix(part.text, start) || strings.HasPrefix(start, part.text)
		case model.Suffix:
			return strings.HasSuffix(part.text, end) || strings.HasSuffix(end, part.text)
		default:
			return true
		}
	}
	return fits(p) && !slices.ContainsFunc(p.parts, func(part pattern) bool { return !fits(part) })
}
