package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/compiler/check"
	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/internal/programtest"
)

var (
	link  = regexp.MustCompile(`\]\(([^):#]+)[)#]`)
	fence = regexp.MustCompile("(?s)```(\\w+) ?(\\S*)\n(.*?)```")
	// chatter is what a command prints about its progress.
	chatter = regexp.MustCompile(`(?m)^(time=|pipec: building).*\n`)
)

// block is fenced code. One with a file is to be saved under that name.
type block struct{ language, file, text string }

func blocksOf(page string) (blocks []block) {
	for _, match := range fence.FindAllStringSubmatch(string(must(os.ReadFile(page))), -1) {
		blocks = append(blocks, block{match[1], match[2], match[3]})
	}
	return blocks
}

func pages() []string {
	return append(must(filepath.Glob("../../docs/*.md")), "../../README.md", "../../examples/README.md")
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	for _, page := range pages() {
		for _, match := range link.FindAllSubmatch(must(os.ReadFile(page)), -1) {
			_, err := os.Stat(filepath.Join(filepath.Dir(page), string(match[1])))
			if err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}

func TestTheManualsSpecsCheckAndItsFragmentsParse(t *testing.T) {
	for _, page := range pages() {
		for _, b := range blocksOf(page) {
			// The examples of diagnostics are wrong on purpose, and the checker's tests run them.
			if b.language != "cue" || b.file != "" || filepath.Base(page) == "diagnostics.md" {
				continue
			}
			isWhole := strings.Contains(b.text, "sources:") && strings.Contains(b.text, "pipelines:")
			if !isWhole {
				b.text += `pipelines: filler: [{from: "in"}, {to: "out"}]`
			}
			_, diags, err := check.Path(programtest.SpecFile(t, b.text), nil)
			programtest.Must(t, err)
			for _, d := range diags {
				if isWhole || d.Code == diag.Syntax || d.Code == diag.Schema {
					t.Errorf("%s: %s in\n%s", page, d.Message, b.text)
				}
			}
		}
	}
}

// Some of these need a registry or a cluster, so they are only parsed.
func TestTheManualsCommandLinesParse(t *testing.T) {
	commandLine := regexp.MustCompile(`(?m)(?:^|/)pipec ([^#&|\n]+)`)
	for _, page := range pages() {
		for _, b := range blocksOf(page) {
			for _, line := range commandLine.FindAllStringSubmatch(b.text, -1) {
				if b.language != "sh" || strings.TrimSpace(line[1]) == "" {
					continue
				}
				cmd, rest, err := rootCommand().Find(strings.Fields(line[1]))
				if err != nil || errors.Join(cmd.ParseFlags(rest), cmd.ValidateArgs(cmd.Flags().Args())) != nil {
					t.Errorf("%s: pipec refuses %s", page, line[1])
				}
			}
		}
	}
}

func TestTheReadmePrintsWhatItShows(t *testing.T) { followPage(t, "../../README.md") }

func TestTheTutorialPrintsWhatItShows(t *testing.T) { followPage(t, "../../docs/tutorial.md") }

func TestThePageOnTryingPrintsWhatItShows(t *testing.T) { followPage(t, "../../docs/trying.md") }

func TestThePageOnSigmaPrintsWhatItShows(t *testing.T) { followPage(t, "../../docs/sigma.md") }

// followPage saves a page's files, runs its commands, and compares what they print.
func followPage(t *testing.T, page string) {
	t.Parallel()
	folder, cache := t.TempDir(), t.TempDir()
	for _, b := range blocksOf(page) {
		if b.file != "" {
			path := filepath.Join(folder, b.file)
			programtest.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
			programtest.Must(t, os.WriteFile(path, []byte(b.text), 0o600))
			continue
		}
		for _, exchange := range strings.Split("\n"+b.text, "\n$ ")[1:] {
			command, want, _ := strings.Cut(exchange, "\n")
			cmd := exec.Command("sh", "-c", command)
			cmd.Dir, cmd.Env = folder, append(os.Environ(), "PIPEC_CACHE="+cache)
			output, _ := cmd.CombinedOutput() // a failure shows in the output
			if got := chatter.ReplaceAllString(string(output), ""); strings.TrimSpace(got) != strings.TrimSpace(want) {
				t.Fatalf("%s printed\n%s\nwant\n%s", command, got, want)
			}
		}
	}
}
