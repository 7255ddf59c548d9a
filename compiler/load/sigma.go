package load

import (
	"fmt"
	"path/filepath"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/sigma"
)

func (l *loader) sigma(at model.At, n *node) model.Step {
	if n.refused != nil {
		return &model.Invalid{At: at}
	}
	step := &model.Sigma{At: at, Globs: n.get("sigma").texts()}
	for _, field := range n.get("fields").all() {
		step.Fields = append(step.Fields, model.SigmaField{Name: field.keyText(), Value: field.expr()})
	}
	options := sigma.Options{Dir: filepath.Dir(l.syntax.start.File), Globs: sigmaSettings(step.Globs), Exclude: sigmaSettings(n.get("exclude").texts())}
	for _, glob := range step.Globs {
		l.ruleGlobs = append(l.ruleGlobs, model.RuleGlob{Folder: options.Dir, Pattern: glob.Value})
	}
	source := n.get("logsource")
	if source != nil {
		options.LogSourcePos = source.pos
		options.LogSource = sigma.LogSource{
			Product: source.get("product").string(), Category: source.get("category").string(), Service: source.get("service").string(),
		}
	}
	level := n.get("min_level")
	if level != nil {
		options.MinLevel = sigma.Setting{Text: level.text.Value, Pos: level.text.Pos}
	}
	step.Rules = l.sigmaRules(options)
	if step.Rules == nil {
		return &model.Invalid{At: at}
	}
	return step
}

// sigmaRules reads the rules of a step once, however many pipelines share it. It gives nil after an error.
func (l *loader) sigmaRules(options sigma.Options) *sigma.Set {
	key := fmt.Sprintf("%#v", options)
	rules, isKnown := l.ruleSets[key]
	if isKnown {
		return rules
	}
	rules, diags := sigma.Load(options)
	l.diags = append(l.diags, diags...)
	if diags.HasErrors() {
		l.faults++
		rules = nil
	}
	l.ruleSets[key] = rules
	return rules
}

func sigmaSettings(texts []model.Text) (settings []sigma.Setting) {
	for _, text := range texts {
		settings = append(settings, sigma.Setting{Text: text.Value, Pos: text.Pos})
	}
	return settings
}
