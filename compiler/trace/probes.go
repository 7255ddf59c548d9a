// Package trace follows each record of a trial through the steps of its spec. Instrument puts probes into the spec,
// the program prints a trial.Note at each, and Follow makes a tree of those for each record.
package trace

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pipec-dev/pipec/compiler/expr"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// Probes says where each probe of a spec stands.
type Probes struct {
	spec  *model.Spec
	sites []site
}

// site is what a probe reports. Most probes stand before a step, which is in place. A probe whose place has no Step
// adds to the Visit of the step before it: the locals that the step has defined, the branch that it has chosen, or its
// Sigma verdicts.
type site struct {
	place Place
	// names has the name of each value that the probe prints.
	names  []string
	branch string
	// hasSelections says that the probe's only value is the verdicts of a sigma step on its rules.
	hasSelections bool
}

// Place is a step, and where it stands.
type Place struct {
	Step model.Step
	// Owner is the parser or the pipeline, such as "parsers.sshd".
	Owner string
	// Depth counts the steps that it is inside of.
	Depth int
}

// Instrument puts probes into a checked spec, for emit.Trial. They print nothing unless the trial.Case sets Traces.
func Instrument(spec *model.Spec) *Probes {
	p := &Probes{spec: spec}
	for _, parser := range spec.Parsers {
		parser.Steps = p.instrument(parser.Steps, "parsers."+parser.Name, 0)
	}
	for _, pipeline := range spec.Pipelines {
		pipeline.Steps = p.instrument(pipeline.Steps, "pipelines."+pipeline.Name, 0)
	}
	return p
}

// None is Instrument without the probes. Its traces have only the Arrival of each record.
func None(spec *model.Spec) *Probes { return &Probes{spec: spec} }

func (p *Probes) instrument(steps []model.Step, owner string, depth int) (probed []model.Step) {
	for _, step := range steps {
		if !isInput(step) {
			probed = append(probed, p.add(step, site{place: Place{step, owner, depth}}, operandsOf(step)))
		}
		probed = append(probed, step)
		switch step := step.(type) {
		case *model.Let:
			var locals []*model.Expr
			for _, binding := range step.Bindings {
				locals = append(locals, binding.Read())
			}
			probed = append(probed, p.add(step, site{}, locals))
		case *model.Sigma:
			step.Probe = p.add(step, site{hasSelections: true}, nil)
		case *model.Fork:
			step.Steps = p.instrument(step.Steps, owner, depth+1)
		case *model.Parallel:
			step.Steps = p.instrument(step.Steps, owner, depth)
		}
		for i, branch := range model.Branches(step) {
			chosen := p.add(step, site{branch: branchName(step, i)}, nil)
			*branch = append([]model.Step{chosen}, p.instrument(*branch, owner, depth+1)...)
		}
	}
	return probed
}

// add gives a new probe that belongs to a step.
func (p *Probes) add(step model.Step, s site, values []*model.Expr) *model.Probe {
	for _, value := range values {
		s.names = append(s.names, value.Source.Value)
	}
	p.sites = append(p.sites, s)
	return &model.Probe{At: model.At{Pos: step.Position()}, Number: len(p.sites) - 1, Values: values}
}

// isInput reports whether a step starts its pipeline, so that nothing may stand before it.
func isInput(step model.Step) bool {
	switch step := step.(type) {
	case *model.From, *model.Subscribe:
		return true
	case *model.Parallel:
		return len(step.Steps) > 0 && isInput(step.Steps[0])
	}
	return false
}

func branchName(step model.Step, index int) string {
	choice, isSwitch := step.(*model.Switch)
	switch {
	case isSwitch && index < len(choice.Cases):
		return "case " + strconv.Quote(choice.Cases[index].Key.Value)
	case !isSwitch && index == 0:
		return "then"
	}
	return "else"
}

// decisionOf gives the expression by which a step filters or branches, or nil.
func decisionOf(step model.Step) *model.Expr {
	switch step := step.(type) {
	case *model.Where:
		return step.Condition
	case *model.If:
		return step.Condition
	case *model.Switch:
		return step.Subject
	}
	return nil
}

// operandsOf gives an expression for each field that a step's condition reads. A probe prints those and not the
// condition, since a plain read cannot fail.
func operandsOf(step model.Step) (reads []*model.Expr) {
	decision := decisionOf(step)
	if decision == nil {
		return nil
	}
	for _, field := range fieldsIn(decision.Root) {
		name := nameOf(field)
		isKnown := slices.ContainsFunc(reads, func(read *model.Expr) bool { return read.Source.Value == name })
		if name != "" && !isKnown {
			reads = append(reads, &model.Expr{Source: model.Text{Value: name, Pos: decision.Source.Pos}, Root: field})
		}
	}
	return reads
}

func fieldsIn(node model.Node) (fields []model.Field) {
	field, isField := node.(model.Field)
	if isField {
		return []model.Field{field}
	}
	for _, operand := range expr.Operands(node) {
		fields = append(fields, fieldsIn(operand)...)
	}
	return fields
}

// nameOf spells a field as a spec does. It is empty for the fields that a trace leaves out, such as $raw and the # of a
// predicate.
func nameOf(field model.Field) string {
	switch field.Root {
	case model.Event:
		return types.PathText(field.Path)
	case model.Meta:
		return "$" + types.PathText(slices.Concat(model.Path{{Key: "meta"}}, field.Path))
	case model.Local:
		name, _, _ := strings.Cut(field.Path[0].Key, "#")
		return "$" + types.PathText(slices.Concat(model.Path{{Key: name}}, field.Path[1:]))
	}
	return ""
}
