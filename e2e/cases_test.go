// Package e2e_test runs built programs through their real inputs and outputs.
package e2e_test

import (
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

func TestMain(m *testing.M) { Main(m) }

// TestCases runs each archive's spec.cue on its stdin and files. want/NAME has the exact lines of an
// output, in any order if the archive's comment says "unordered". Each line of want/dead-letters is a
// part of one dead letter.
func TestCases(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no cases")
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(path)
			Must(t, err)
			p, files := Build(t, string(archive.Files[0].Data)), map[string]string{}
			for _, file := range archive.Files[1:] {
				files[file.Name] = string(file.Data)
				p.Append(file.Name, files[file.Name])
			}
			p.Env = Lines(files["env"])
			run, compare := p.Run(strings.NewReader(files["stdin"])), Equal
			if strings.Contains(string(archive.Comment), "unordered") {
				compare = EqualUnordered
			}
			expectDeadLetters(t, p.Lines(DeadLetters), Lines(files["want/dead-letters"]))
			run.Expect(3 * min(1, len(files["want/dead-letters"])))
			compare(t, run.Lines(), Lines(files["want/stdout"]))
			for name, text := range files {
				if output, isWanted := strings.CutPrefix(name, "want/"); isWanted && output != "stdout" && output != "dead-letters" {
					compare(t, p.Lines(output), Lines(text))
				}
			}
		})
	}
}

func expectDeadLetters(t *testing.T, got, parts []string) {
	t.Helper()
	if len(got) != len(parts) {
		t.Fatalf("want %d dead letters, got:\n%.3000s", len(parts), Text(got))
	}
	for _, part := range parts {
		if !strings.Contains(Text(got), part) {
			t.Errorf("no dead letter has %s:\n%.3000s", part, Text(got))
		}
	}
}
