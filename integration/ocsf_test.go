//go:build integration

package integration_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/compiler/ocsf"
	"github.com/pipec-dev/pipec/compiler/starter"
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
			variants := readytest.Variants(fixture.Records, readytest.OddValues)
			var usual, odd []string
			for i, outcome := range readytest.Parse(t, program, fixture.Parser, readytest.Records(variants)) {
				if variants[i].Old == "" {
					usual = append(usual, outcome.Events...)
				} else {
					odd = append(odd, outcome.Events...)
				}
			}
			requireValidOCSF(t, usual)
			for finding, example := range validateOCSF(t, odd) {
				// Where the vendor's name for an id of 99 has been blanked, no caption but "Other" is left.
				if !strings.HasPrefix(finding, "attribute_enum_sibling_suspicious_other ") {
					t.Errorf("%s: %s", finding, example)
				}
			}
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

// Editors and cue vet read the copy of the schema that a starter has.
func TestCUEsOwnToolsReadTheOCSFPackages(t *testing.T) {
	dir := t.TempDir()
	files, err := starter.Files(dir, "file", "latest")
	Must(t, err)
	const login = `{time: 1, class_uid: 3002, category_uid: 3, activity_id: 1, type_uid: 300201, severity_id: 1, metadata: {version: "1.8.0", product: name: "x"}, user: name: "kim"`
	files["types/types.cue"] = []byte(`package types
import "github.com/pipec-dev/pipec/schema/ocsf"
import "github.com/pipec-dev/pipec/schema/ready"
parsers: ready.ocsf
topics: logins: #event: ocsf.#Authentication
`)
	for folder, rest := range map[string]string{"good": `, service: name: "ssh"}`, "misspelt": `, service: naem: "ssh"}`, "unmet": `}`} {
		files[folder+"/event.cue"] = []byte("package event\nimport \"github.com/pipec-dev/pipec/schema/ocsf\"\nevent: ocsf.#Authentication & " + login + rest)
	}
	for name, content := range files {
		Must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		Must(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	for folder, complaint := range map[string]string{"types": "", "good": "", "misspelt": "naem", "unmet": "service"} {
		vet := exec.CommandContext(t.Context(), "cue", "vet", "-c", "./"+folder)
		vet.Dir = dir
		output, err := vet.CombinedOutput()
		if (err == nil) != (complaint == "") || !strings.Contains(string(output), complaint) {
			t.Errorf("%s: %v\n%s", folder, err, output)
		}
	}
}

func TestOCSFValidatorFindsAMistake(t *testing.T) {
	findings := validateOCSF(t, []string{`{"class_uid":0,"tyme":1}`})
	if findings["attribute_unknown at tyme"] == "" {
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
