package spectest

import (
	"errors"
	"io/fs"
	"testing"

	"github.com/pipec-dev/pipec/internal/programtest"
)

func TestAMissingInputFileFailsItsTest(t *testing.T) {
	spec := programtest.Check(t, programtest.SpecFile(t, `sources: in: {driver: "file", path: "*.log"}
pipelines: main: [{from: "in"}, {to: "out"}]
sinks: out: driver: "stdout"
tests: gone: {input: [{source: "in", file: "gone.log"}], expect: out: []}`))
	_, err := caseOf(spec, spec.Tests[0])
	if !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}
