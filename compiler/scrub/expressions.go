package scrub

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/pipec-dev/pipec/compiler/expr"
	"github.com/pipec-dev/pipec/compiler/model"
)

// Reads reports whether any step, topic or sink of a spec reads a root, such as $raw.
func Reads(spec *model.Spec, root model.Root) bool {
	var steps []model.Step
	for _, parser := range spec.Parsers {
		steps = append(steps, parser.Steps...)
	}
	for _, pipeline := range spec.Pipelines {
		steps = append(steps, pipeline.Steps...)
	}
	var exprs []*model.Expr
	for _, step := range model.Flatten(steps) {
		exprs = append(exprs, expressionsOf(step)...)
	}
	for _, topic := range spec.Topics {
		exprs = append(exprs, inSettings(topic.Kafka)...)
	}
	for _, sink := range spec.Sinks {
		exprs = append(exprs, inSettings(sink.Config)...)
	}
	return slices.ContainsFunc(nodesOf(exprs), func(node model.Node) bool {
		field, isField := node.(model.Field)
		return isField && field.Root == root
	})
}

// knownKeys gives the keys of a record that is written out or constant, and nil for any other expression.
func knownKeys(record *model.Expr) []string {
	switch node := record.Root.(type) {
	case model.RecordOf:
		return node.Keys
	case model.Const:
		var fields map[string]json.RawMessage
		_ = json.Unmarshal([]byte(node.JSON), &fields) // another kind of constant has no keys
		return slices.Sorted(maps.Keys(fields))
	}
	return nil
}

// expressionsOf gives a step's own expressions, leaving out the steps nested in it. An optional expression may be nil.
func expressionsOf(step model.Step) (exprs []*model.Expr) {
	switch step := step.(type) {
	case *model.Where:
		return []*model.Expr{step.Condition}
	case *model.If:
		return []*model.Expr{step.Condition}
	case *model.Switch:
		return []*model.Expr{step.Subject}
	case *model.Replace:
		return []*model.Expr{step.Record}
	case *model.Fail:
		return inTemplate(step.Reason)
	case *model.Let:
		for _, binding := range step.Bindings {
			exprs = append(exprs, binding.Value)
		}
	case *model.Set:
		return inAssignments(step.Fields)
	case *model.Select:
		return inAssignments(step.Fields)
	case *model.OCSF:
		return inAssignments(step.Map)
	case *model.Sigma:
		for _, field := range step.Fields {
			exprs = append(exprs, field.Value)
		}
	case *model.Merge:
		return []*model.Expr{step.Record}
	case *model.Sample:
		return []*model.Expr{step.By}
	case *model.Deduplicate:
		return append([]*model.Expr{step.Time}, step.Keys...)
	case *model.Summarize:
		return append(inAssignments(step.Aggregates), step.Time)
	case *model.Parallel:
		return []*model.Expr{step.RouteBy}
	case *model.Publish:
		return inTemplate(step.Topic)
	}
	return exprs
}

func inAssignments(assignments []model.Assignment) (exprs []*model.Expr) {
	for _, assignment := range assignments {
		exprs = append(exprs, assignment.Value)
	}
	return exprs
}

func inTemplate(template *model.Template) (exprs []*model.Expr) {
	for _, part := range template.Parts {
		exprs = append(exprs, part.Expr)
	}
	return exprs
}

func inSettings(settings []model.Setting) (exprs []*model.Expr) {
	for _, setting := range settings {
		exprs = append(exprs, inConfig(setting.Value)...)
	}
	return exprs
}

func inConfig(config model.Config) (exprs []*model.Expr) {
	switch config := config.(type) {
	case *model.Expr:
		return []*model.Expr{config}
	case *model.Template:
		return inTemplate(config)
	case model.ConfigMap:
		return inSettings(config)
	case model.ConfigStruct:
		return inSettings(config.Settings)
	case model.ConfigList:
		for _, element := range config {
			exprs = append(exprs, inConfig(element)...)
		}
	}
	return exprs
}

// nodesOf gives all the nodes of some expressions.
func nodesOf(exprs []*model.Expr) (nodes []model.Node) {
	for _, expr := range exprs {
		if expr != nil {
			nodes = append(nodes, expr.Root)
		}
	}
	for i := 0; i < len(nodes); i++ {
		nodes = append(nodes, expr.Operands(nodes[i])...)
	}
	return nodes
}
