package ready_test

import (
	"strings"
	"testing"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

func TestASyslogHeaderLosesNothingInEitherFormat(t *testing.T) {
	t.Parallel()
	program := Build(t, `import "github.com/pipec-dev/pipec/schema/ready"
for name in ["lines", "syslog"] {
	sources: (name): {driver: "file", path: "in", source_type: name}
	parsers: (name): ready.ocsf.cisco_asa & {format: name}
	pipelines: (name): [{from: name}, {select: {header: "unmapped.syslog.header ?? 'none'", twice: "unmapped.syslog.source_type != null"}}, {to: name + "_out"}]
	sinks: (name + "_out"): {driver: "file", path: name}
}`)
	var want []string
	for _, each := range []struct {
		header string
		isKept bool
	}{
		{"Mar  2 11:00:09 192.0.2.40 Mar  2 11:00:00 edge %ASA-6-199999: ", true},
		{"<166>4711: Mar  2 2026 11:00:00: %ASA-6-199999: ", true},
		{"Mar  2 11:00:09 edge 4711: %ASA-6-199999: ", true},
		{"<166>Mar  2 2026 11:00:00 edge : %ASA-6-199999: ", false},
		{"<166>1 2026-03-02T11:00:00Z edge asa - - - ", false},
	} {
		program.Append("in", each.header+"café\n")
		kept := "none"
		if each.isKept {
			kept = each.header
		}
		want = append(want, strings.Replace(`{"header":"KEPT","twice":false}`, "KEPT", kept, 1))
	}
	program.Run(nil)
	Equal(t, program.Lines("lines"), want)
	Equal(t, program.Lines("syslog"), want)
}
