package explain_test

import (
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/compiler/check"
	"github.com/pipec-dev/pipec/compiler/explain"
	. "github.com/pipec-dev/pipec/internal/programtest"
)

func checked(t *testing.T) *check.Result {
	t.Helper()
	result, diags, err := check.Path(SpecFile(t, `sources: in: driver: "stdin"
sinks: out: driver: "stdout"
pipelines: main: [{from: "in"}, {where: "a  >  1"}, {if: "b == 2", then: [{unroll: "c"}], else: [{drop: ["d", "e"]}]}, {to: "out"}]`), nil)
	if err != nil || diags.HasErrors() {
		t.Fatal(err, diags)
	}
	return result
}

func TestAPipelineIsListedStepByStep(t *testing.T) {
	result := checked(t)
	text, err := explain.Spec(result.Spec, result, "pipelines.main")
	Must(t, err)
	var steps []string
	for _, line := range Lines(text)[1:] {
		if !strings.Contains(line, "→") {
			steps = append(steps, line)
		}
	}
	Equal(t, steps, []string{`  from "in"`, "  where a > 1", "  if b == 2", "    unroll c", "  else", "    drop d, e", `  to "out"`})
}

func TestAMisspeltNameGetsASuggestion(t *testing.T) {
	result := checked(t)
	_, err := explain.Spec(result.Spec, result, "mian")
	if err == nil || !strings.Contains(err.Error(), `did you mean "main"?`) {
		t.Errorf("got %v", err)
	}
}

func TestEachCodeGetsOnlyItsOwnSection(t *testing.T) {
	codes := explain.Codes()
	if len(codes) == 0 {
		t.Fatal("there are no codes")
	}
	for _, code := range codes {
		section, found := explain.Code(code)
		if !found || !strings.HasPrefix(section, code+"\n") || strings.Contains(section, "\n## ") {
			t.Errorf("%s gives %q", code, section)
		}
	}
	_, found := explain.Code("no-such-code")
	if found {
		t.Error("an unknown code has a section")
	}
}
