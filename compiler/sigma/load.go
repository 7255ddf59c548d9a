package sigma

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pipec-dev/pipec/compiler/diag"
)

// levels are the levels of rules, from the lowest up.
var levels = []string{"informational", "low", "medium", "high", "critical"}

// Load reads the rules that the options take. A rule with an error is not in the set, which is never nil.
func Load(options Options) (*Set, diag.List) {
	l := &loader{options: options, guards: map[LogSource]*Node{}}
	set := &Set{Files: l.findFiles()}
	var documents []*document
	for _, path := range set.Files {
		documents = append(documents, l.readFile(path)...)
	}
	for _, d := range documents {
		l.warnOfLogSourceKeys(d)
	}
	for _, d := range l.choose(documents) {
		rule, mistake := d.rule()
		if mistake != nil {
			l.refuse(d, mistake)
			continue
		}
		l.warnOfSlips(d, rule)
		rule.Guard = l.guard(d)
		set.Rules = append(set.Rules, rule)
	}
	l.checkExclusions(documents)
	l.checkRepeatedIDs(set.Rules)
	l.warnOfStrayMatches(set.Rules)
	if len(set.Rules) == 0 && !l.diagnostics.HasErrors() {
		l.reportNoRule(documents)
	}
	set.Fields = fieldsOf(set.Rules)
	return set, l.diagnostics
}

type loader struct {
	options     Options
	diagnostics diag.List
	// guards holds the guards made so far, so that the rules of one log source share theirs.
	guards map[LogSource]*Node
}

// findFiles gives the files that the globs match, sorted, and each once.
func (l *loader) findFiles() []string {
	var files []string
	for _, glob := range l.options.Globs {
		base, pattern := doublestar.SplitPattern(filepath.ToSlash(filepath.Clean(glob.Text)))
		if !filepath.IsAbs(base) {
			base = filepath.Join(l.options.Dir, base)
		}
		names, err := doublestar.Glob(os.DirFS(base), pattern, doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors())
		switch {
		case err != nil:
			l.diagnostics.Errorf(diag.Schema, glob.Pos, "cannot list the rule files %q: %v", glob.Text, err)
		case len(names) == 0:
			l.diagnostics.Errorf(diag.Schema, glob.Pos, "no rule file matches %q", glob.Text).
				Help = `paths start from the spec's directory; "rules/**/*.yml" takes a directory and all below it`
		}
		for _, name := range names {
			files = append(files, filepath.Join(base, name))
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// choose gives the documents that the options take. A correlation or a filter is left out if all the rules that it
// names are.
func (l *loader) choose(documents []*document) []*document {
	isLeftOut := map[string]bool{}
	for _, d := range documents {
		if !l.takes(d) {
			isLeftOut[d.id] = true
			isLeftOut[d.name] = true
		}
	}
	isWanted := func(name string) bool { return !isLeftOut[name] }
	var chosen []*document
	for _, d := range documents {
		appliesToAny := len(d.refersTo) == 0 || slices.ContainsFunc(d.refersTo, isWanted)
		if appliesToAny && l.takes(d) {
			chosen = append(chosen, d)
		}
	}
	return chosen
}

func (l *loader) takes(d *document) bool {
	return !l.isExcluded(d) && l.fitsLogSource(d) && l.fitsLevel(d)
}

func (l *loader) isExcluded(d *document) bool {
	return slices.ContainsFunc(l.options.Exclude, d.hasID)
}

// fitsLogSource also holds for a document without a log source, so that its mistake is reported.
func (l *loader) fitsLogSource(d *document) bool {
	fits := func(want, have string) bool { return want == "" || strings.EqualFold(want, have) }
	want, have := l.options.LogSource, d.logSource
	return have == LogSource{} ||
		fits(want.Product, have.Product) && fits(want.Category, have.Category) && fits(want.Service, have.Service)
}

func (l *loader) fitsLevel(d *document) bool {
	rank := slices.Index(levels, d.level)
	return rank < 0 || rank >= slices.Index(levels, l.options.MinLevel.Text)
}

// refuse reports a document's mistake, and how to do without the document.
func (l *loader) refuse(d *document, m *mistake) {
	fix := fmt.Sprintf("to leave the rule out, add to the sigma step: exclude: [%q]", d.id)
	if d.id == "" {
		fix = "to leave the rule out, give it an id and list that in the sigma step's `exclude`, or move the file"
	}
	l.diagnostics.Errorf(m.code, m.pos, "%s", m.message).Help = strings.TrimSpace(m.help + "\n" + fix)
}

func (l *loader) checkExclusions(documents []*document) {
	for _, id := range l.options.Exclude {
		if slices.ContainsFunc(documents, func(d *document) bool { return d.hasID(id) }) {
			continue
		}
		help := "`exclude` lists the `id` of each rule to leave out"
		var ids []string
		for _, d := range documents {
			ids = append(ids, d.id)
		}
		if near, ok := diag.Nearest(id.Text, ids); ok {
			help = fmt.Sprintf("did you mean %q?", near)
		}
		l.warn(diag.Unused, id.Pos, "no rule has the id %q", id.Text).Help = help
	}
}

func (l *loader) checkRepeatedIDs(rules []*Rule) {
	first := map[string]*Rule{}
	for _, rule := range rules {
		other := first[rule.ID]
		if other == nil || rule.ID == "" {
			first[rule.ID] = rule
			continue
		}
		d := l.warn(diag.Schema, rule.Pos, "two rules have the id %q", rule.ID)
		d.Notes = []diag.Note{{Pos: other.Pos, Message: "the other is here"}}
		d.Help = "both run; give one a new id, so that matches and `exclude` can tell them apart"
	}
}

// reportNoRule names the setting that left no rule.
func (l *loader) reportNoRule(documents []*document) {
	var fitting []*document
	sources := map[string]bool{}
	for _, d := range documents {
		sources[d.logSource.String()] = true
		if l.fitsLogSource(d) {
			fitting = append(fitting, d)
		}
	}
	switch {
	case len(documents) > 0 && len(fitting) == 0:
		known := slices.Sorted(maps.Keys(sources))
		near, ok := diag.Nearest(l.options.LogSource.String(), known)
		if !ok {
			near = known[0]
		}
		l.diagnostics.Errorf(diag.NeverMatches, l.options.LogSourcePos, "no rule is for the log source %s", l.options.LogSource).
			Help = "the files have rules for others, such as " + near
	case len(fitting) > 0 && !slices.ContainsFunc(fitting, l.fitsLevel):
		l.diagnostics.Errorf(diag.NeverMatches, l.options.MinLevel.Pos, "no rule has the level %q or a higher one", l.options.MinLevel.Text).
			Help = "lower `min_level`, or remove it"
	case len(fitting) > 0 && len(l.options.Exclude) > 0:
		l.diagnostics.Errorf(diag.NeverMatches, l.options.Exclude[0].Pos, "`exclude` leaves no rule").
			Help = "add a rule, or remove the step"
	case len(l.options.Globs) > 0:
		l.diagnostics.Errorf(diag.NeverMatches, l.options.Globs[0].Pos, "these files hold no rule").
			Help = "add a rule, or remove the step"
	}
}

// warn adds a warning. The result is valid until the next diagnostic is added.
func (l *loader) warn(code diag.Code, pos diag.Pos, format string, args ...any) *diag.Diagnostic {
	d := l.diagnostics.Errorf(code, pos, format, args...)
	d.Severity = diag.Warning
	return d
}

// String gives the log source as a spec writes it.
func (s LogSource) String() string {
	var parts []string
	for _, part := range [][2]string{{"product", s.Product}, {"category", s.Category}, {"service", s.Service}} {
		if part[1] != "" {
			parts = append(parts, fmt.Sprintf("%s: %q", part[0], part[1]))
		}
	}
	return "{" + strings.Join(parts, ", ") + "}"
}
