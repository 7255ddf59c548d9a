package emit_test

import (
	"regexp"
	"testing"

	"github.com/pipec-dev/pipec/compiler/emit"
	. "github.com/pipec-dev/pipec/internal/programtest"
)

func TestStagesAreNamedByWhatTheyDoInTheOrderOfTheFlow(t *testing.T) {
	source, err := emit.Program(Check(t, SpecFile(t, `sources: in: driver: "stdin"
sinks: out: driver: "stdout"
pipelines: main: [{from: "in"}, {where: "a > 1"}, {summarize: n: "count()"}, {where: "n > 1"}, {set: b: "n"}, {to: "out"}]`)))
	Must(t, err)
	Equal(t, regexp.MustCompile(`(?m)^// pipeline.*`).FindAllString(string(source), -1), []string{
		"// pipelineMainFilter is stage 1 of 3 of pipelines.main (spec.cue:3): where.",
		"// pipelineMainSummarize is stage 2 of 3 of pipelines.main (spec.cue:3): summarize.",
		"// pipelineMainFilter2 is stage 3 of 3 of pipelines.main (spec.cue:3): where, set.",
	})
}
