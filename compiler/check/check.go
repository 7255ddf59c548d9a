// Package check finds every mistake in a spec that can be proved, and fills in the model's checked fields.
package check

import (
	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/expr"
	"github.com/pipec-dev/pipec/compiler/load"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// Result is a checked spec, with the type of the events at each place.
type Result struct {
	// Spec is nil if the text could not be read as one.
	Spec                   *model.Spec
	Sources, Topics, Sinks map[string]*types.Type
	// After has an entry for each step that events can leave.
	After map[model.Step]*types.Type
}

type checker struct {
	expr.Checker
	spec   *model.Spec
	result *Result

	sources   *section[*model.Source]
	parsers   *section[*model.Parser]
	topics    *section[*model.Topic]
	pipelines *section[*model.Pipeline]
	sinks     *section[*model.Sink]

	// readers and subscribers say where the events of a source or a topic go.
	readers     map[*model.Source]pipelineStep
	subscribers map[*model.Topic][]pipelineStep
	// mayLackInput and mayLackOutput say that a faulty part of the spec may have been meant as an input or an output.
	// Then a component that seems unused is not reported.
	mayLackInput, mayLackOutput bool

	// templateNames has the names that each template in an output can give, as far as they are known.
	templateNames map[destination]possibleNames
	// arrivals has what each topic and sink gets from each of its publishers.
	arrivals map[model.Declaration][]stream
	// departures has what leaves each source and topic.
	departures map[model.Declaration]stream
	// publishers has the pipelines that publish to each topic.
	publishers map[*model.Topic][]*model.Pipeline
	// deployments maps each pipeline to the deployments that run it.
	deployments map[*model.Pipeline][]*model.Deployment
	// outside caches the sources and topics that read what a sink could write.
	outside []outsideReader
	// bareNames has the assignments that read a field, but may be meant as text. hasCapitalFields says that the spec
	// evidently reads fields whose names start with a capital, so that such a name is no sign of a mistake.
	bareNames        []bareName
	hasCapitalFields bool
	// idleRules has the rules that no file of their source fits, and usefulRules the places of the rules that some file
	// fits. Sources may share a rule, so one is reported only if it is useful nowhere.
	idleRules   []idleRule
	usefulRules map[string]bool
	// idleCases and usefulCases are the same for the cases of a switch, which pipelines may share.
	idleCases   []diag.Diagnostic
	usefulCases map[diag.Pos]bool
	// isDryRun is set while pipelines are typed only to learn where they send events. Nothing is recorded then.
	isDryRun bool
}

// pipelineStep is a step with the pipeline that it is in.
type pipelineStep struct {
	pipeline *model.Pipeline
	step     model.Step
}

// Path loads and checks the spec in a file or a folder. The error is for one that cannot be opened.
func Path(path string, tags []string) (*Result, diag.List, error) {
	spec, diags, err := load.Spec(path, tags)
	if spec == nil {
		return new(Result), diags.Sorted(), err
	}
	result, more := checkSpec(spec)
	result.Spec = spec
	return result, append(diags, more...).Sorted(), err
}

// checkSpec takes a spec as the loader gave it, also one with mistakes.
func checkSpec(spec *model.Spec) (*Result, diag.List) {
	var diags diag.List
	c := newChecker(spec, &diags)
	c.CheckFunctionNames()
	for _, pipeline := range spec.Pipelines {
		c.checkShape(pipeline)
		c.resolveNames(pipeline)
	}
	c.resolveOtherNames()
	c.checkRenames()
	c.CheckPatterns()
	c.typeSources()
	c.typeInOrder(c.vertices())
	c.typeSinks()
	c.checkUse()
	c.checkDeployments()
	c.checkListeners()
	c.reportIdleRules()
	c.reportIdleCases()
	c.CheckUncalledFunctions()
	c.reportUnreadLocals()
	c.Sound.Protect(diags)
	c.checkBareNames()
	return c.result, diags
}

func newChecker(spec *model.Spec, diags *diag.List) *checker {
	return &checker{
		Checker: expr.Checker{
			Diags: diags, Sound: new(expr.SoundTexts), Uses: new(expr.Uses),
			Tables: spec.Tables, Functions: spec.Functions, Patterns: spec.Patterns,
		},
		spec: spec,
		result: &Result{
			Sources: map[string]*types.Type{},
			Topics:  map[string]*types.Type{},
			Sinks:   map[string]*types.Type{},
			After:   map[model.Step]*types.Type{},
		},
		sources:       newSection("source", spec.Sources),
		parsers:       newSection("parser", spec.Parsers),
		topics:        newSection("topic", spec.Topics),
		pipelines:     newSection("pipeline", spec.Pipelines),
		sinks:         newSection("sink", spec.Sinks),
		readers:       map[*model.Source]pipelineStep{},
		subscribers:   map[*model.Topic][]pipelineStep{},
		templateNames: map[destination]possibleNames{},
		arrivals:      map[model.Declaration][]stream{},
		departures:    map[model.Declaration]stream{},
		publishers:    map[*model.Topic][]*model.Pipeline{},
		deployments:   map[*model.Pipeline][]*model.Deployment{},
		usefulRules:   map[string]bool{},
		usefulCases:   map[diag.Pos]bool{},
	}
}

func (c *checker) errorf(code diag.Code, pos diag.Pos, format string, args ...any) *diag.Diagnostic {
	return c.Diags.Errorf(code, pos, format, args...)
}

func (c *checker) warnf(code diag.Code, pos diag.Pos, format string, args ...any) *diag.Diagnostic {
	return c.Diags.Warnf(code, pos, format, args...)
}

func (c *checker) unused(pos diag.Pos, format string, args ...any) *diag.Diagnostic {
	return c.warnf(diag.Unused, pos, format, args...)
}

// quietly runs f, and forgets what it reports.
func (c *checker) quietly(f func()) {
	before, sound := len(*c.Diags), len(*c.Sound)
	f()
	*c.Sound = (*c.Sound)[:sound]
	*c.Diags = (*c.Diags)[:before]
}
