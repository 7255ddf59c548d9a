package model_test

import (
	"slices"
	"testing"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
)

func TestAFixChangesAStringWhereItStandsInTheFile(t *testing.T) {
	const line = `where: "a = 1"`
	text := model.Text{Value: "a = 1", Offsets: func(offset int) diag.Pos { return diag.Pos{Line: 1, Column: len(`where: "`) + 1 + offset} }}
	mended := text.Part(2, 5).Fix(model.Change{Start: 0, End: 1, Text: "=="}).Apply(line)
	if mended != `where: "a == 1"` {
		t.Errorf("got %s", mended)
	}
	if text.FixTo(`a == "b"`) != nil {
		t.Error("a change that needs CUE's escapes has a fix")
	}
	if (model.Text{Value: text.Value}).FixTo("a") != nil {
		t.Error("a computed text has a fix")
	}
}

func TestAllStepsKeepsTheOrderOfTheSpec(t *testing.T) {
	branch := &model.Switch{Cases: []*model.Case{{Steps: []model.Step{&model.Drop{}}}}, Else: []model.Step{&model.Fail{}}}
	spec := &model.Spec{
		Parsers:   []*model.Parser{{Steps: []model.Step{branch}}},
		Pipelines: []*model.Pipeline{{Steps: []model.Step{&model.Fork{Steps: []model.Step{&model.LoadBalance{}}}, &model.To{}}}},
	}
	var operators []string
	for _, step := range spec.AllSteps() {
		operators = append(operators, model.Operator(step))
	}
	if !slices.Equal(operators, []string{"switch", "drop", "fail", "fork", "load_balance", "to"}) {
		t.Errorf("got %v", operators)
	}
}
