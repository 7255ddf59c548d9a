package main

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pipec-dev/pipec/internal/programtest"
)

func TestWatchingSurvivesABrokenSpecAndAMissingSample(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	// Each file appears whole, as when an editor saves it.
	save := func(name, text string) {
		programtest.Must(t, os.WriteFile(filepath.Join(folder, "saving"), []byte(text), 0o600))
		programtest.Must(t, os.Rename(filepath.Join(folder, "saving"), filepath.Join(folder, name)))
	}
	spec := func(expression string) string {
		return `sources: in: driver: "stdin"
sinks: out: driver: "stdout"
tables: owners: {path: "owners.csv", key: "id"}
pipelines: main: [{from: "in"}, {select: who: "` + expression + `"}, {to: "out"}]`
	}
	save("spec.cue", "sources: {")
	save("owners.csv", "id,name\na,Ann\nb,Bob\n")
	save("sample.json", `{"id":"a"}`)

	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "pipec", "try", "spec.cue", "sample.json", "--watch", "--format", "json")
	cmd.Dir = folder
	cmd.Env = append(os.Environ(), "PIPEC_CACHE="+t.TempDir())
	output := bufio.NewScanner(must(cmd.StdoutPipe()))
	cmd.Stderr = cmd.Stdout
	programtest.Must(t, cmd.Start())
	expect := func(want string) {
		t.Helper()
		var round strings.Builder
		for output.Scan() && !strings.HasPrefix(output.Text(), "watching for changes") {
			round.WriteString(output.Text() + "\n")
		}
		if !strings.Contains(round.String(), want) {
			t.Fatalf("got\n%s\nwant %s", round.String(), want)
		}
	}

	expect("error[syntax]")
	save("spec.cue", spec("lookup('owners', id).name"))
	expect(`{"who":"Ann"}`)
	save("spec.cue", spec("lookup('owner', id).name"))
	expect("error[")
	save("spec.cue", spec("upper(lookup('owners', id).name)"))
	expect(`{"who":"ANN"}`)
	save("owners.csv", "id,name\na,Amanda\nb,Bob\n")
	expect(`{"who":"AMANDA"}`)
	programtest.Must(t, os.Remove(filepath.Join(folder, "sample.json")))
	expect("cannot read the sample")
	save("sample.json", `{"id":"b"}`)
	expect(`{"who":"BOB"}`)

	const rule = "logsource: {product: linux}\ndetection: {selection: {id: b}, condition: selection}\n"
	save("first.yml", "title: [")
	save("spec.cue", strings.Replace(spec("rule.title"), `{from: "in"},`, `{from: "in"}, {sigma: ["*.yml"]},`, 1))
	expect("first.yml:")
	save("first.yml", "title: First\n"+rule)
	expect(`{"who":"First"}`)
	save("second.yml", "title: Second\n"+rule)
	expect(`{"who":"Second"}`)

	programtest.Must(t, cmd.Process.Signal(os.Interrupt))
	programtest.Must(t, cmd.Wait())
}
