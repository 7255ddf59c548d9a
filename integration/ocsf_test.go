//go:build integration

package integration_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/pipec-dev/pipec/compiler/ocsf"
	. "github.com/pipec-dev/pipec/internal/programtest"
	"github.com/pipec-dev/pipec/internal/readytest"
	"github.com/pipec-dev/pipec/schema/ready"
)

// toolkitModule holds OCSF's validator, and the compiled schema that it needs.
const toolkitModule = "github.com/ocsf/ocsf-toolkit@v0.8.0"

func TestOCSFValidatorAcceptsTheReadyParsers(t *testing.T) {
	program := Build(t, readytest.Spec)
	for _, fixture := range ready.Fixtures() {
		t.Run(fixture.Parser, func(t *testing.T) {
			records := readytest.Records(readytest.Variants(fixture.Records, readytest.OddValues))
			var events []string
			for _, outcome := range readytest.Parse(t, program, fixture.Parser, records) {
				events = append(events, outcome.Events...)
			}
			requireValidOCSF(t, events)
		})
	}
}

// Without a map, the step refuses an event that has an odd value in the wrong place. All the rest must be valid.
func TestOCSFValidatorAcceptsWhatTheStepLetsThrough(t *testing.T) {
	program := Build(t, `sources: in: {driver: "file", path: env: "IN"}
pipelines: main: [{from: "in"}, {ocsf: "authentication"}, `+readytest.Outputs)
	const common = `"time":1767225600000,"severity_id":1,"metadata":{"product":{"name":"gate"}},"user":{"name":"kim","type_id":2}`
	variants := readytest.Variants([]ready.Record{
		{Text: `{` + common + `,"activity_id":1,"status_id":2,"dst_endpoint":{"ip":"192.0.2.1","port":22,"mac":"02:00:00:00:00:01"},"is_mfa":false}`},
		{Text: `{` + common + `,"activity_id":99,"activity_name":"Step up","service":{"name":"vpn","labels":["a"]},"unmapped":{"a":[1]}}`},
		{Text: `{` + common + `,"activity_id":2,"service":{"uid":"7"},"cloud":{"provider":"AWS"},"actor":{"process":{"pid":1,"parent_process":{"pid":0,"integrity_id":4}}}}`},
	}, readytest.OddValues)
	var events []string
	for i, outcome := range readytest.Parse(t, program, "in", readytest.Records(variants)) {
		events = append(events, outcome.Events...)
		if outcome.Letter != nil && variants[i].Old == "" {
			t.Errorf("dead letter: %s", outcome.Letter.Reason)
		}
	}
	requireValidOCSF(t, events)
}

func TestOCSFValidatorFindsAMistake(t *testing.T) {
	findings := validateOCSF(t, []string{`{"class_uid":0,"tiem":1}`})
	if findings["attribute_unknown at tiem"] == "" {
		t.Errorf("it finds only %v", findings)
	}
}

// requireValidOCSF fails on the validator's warnings too.
func requireValidOCSF(t *testing.T, events []string) {
	t.Helper()
	for finding, example := range validateOCSF(t, events) {
		t.Errorf("%s: %s", finding, example)
	}
}

// validateOCSF gives an example of each kind of error and warning that the validator has for some events.
func validateOCSF(t *testing.T, events []string) map[string]string {
	t.Helper()
	if len(events) == 0 {
		t.Fatal("there are no events to validate")
	}
	in, out := t.TempDir(), t.TempDir()
	for i, event := range events {
		Must(t, os.WriteFile(filepath.Join(in, fmt.Sprint(i, ".json")), []byte(event), 0o600))
	}
	validator := exec.CommandContext(t.Context(), "ocsf-toolkit", "--schema", compiledOCSF(t), "--validate", "--events-dir", in, "--output-dir", out)
	output, err := validator.CombinedOutput()
	if err != nil {
		t.Fatalf("ocsf-toolkit: %v\n%s", err, output)
	}

	findings := map[string]string{}
	for i, event := range events {
		text, err := os.ReadFile(filepath.Join(out, "reports", fmt.Sprint(i, ".json")))
		Must(t, err)
		var report struct {
			Validation struct{ Errors, Warnings []ocsfFinding }
		}
		Must(t, json.Unmarshal(text, &report))
		for _, finding := range append(report.Validation.Errors, report.Validation.Warnings...) {
			findings[finding.Code+" at "+finding.Path] = finding.Message + "\n" + event
		}
	}
	return findings
}

type ocsfFinding struct {
	Code, Message string
	Path          string `json:"attribute_path"`
}

// compiledOCSF gives the path of the compiled schema.
func compiledOCSF(t *testing.T) string {
	answer, err := exec.CommandContext(t.Context(), "go", "mod", "download", "-json", toolkitModule).Output()
	Must(t, err)
	var module struct{ Dir string }
	Must(t, json.Unmarshal(answer, &module))
	return filepath.Join(module.Dir, "test", "schema_v"+ocsf.Version+".json")
}
