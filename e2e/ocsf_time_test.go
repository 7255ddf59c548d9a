package e2e_test

import (
	"strings"
	"testing"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

func TestAnOCSFEventThatGetsTheTimeOfProcessingIsCounted(t *testing.T) {
	t.Parallel()
	p := Build(t, `import "github.com/pipec-dev/pipec/schema/ready"
sources: in: {driver: "stdin", source_type: "okta"}
parsers: okta: ready.ocsf.okta_sso
pipelines: main: [{from: "in"}, {select: isMarked: "metadata.processed_time != null"}, {to: "out"}]
sinks: out: driver: "stdout"`)
	run := p.Run(strings.NewReader(Text([]string{`{"published":"2026-03-04T05:06:00Z"}`, `{"published":"soon"}`, `{}`})))
	run.Expect(0, "has no time that can be read", "ocsf_events_without_time=2")
	Equal(t, run.Lines(), []string{`{"isMarked":false}`, `{"isMarked":true}`, `{"isMarked":true}`})
}
