//go:build integration

// Package integration_test runs built programs against clients, servers and tools that others wrote.
package integration_test

import (
	"os/exec"
	"strings"
	"testing"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

func TestMain(m *testing.M) { Main(m) }

// tool runs a program in a folder, and gives its output.
func tool(t *testing.T, dir, stdin string, command ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, strings.NewReader(stdin), &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command[0], err, stderr.String())
	}
	return string(output)
}

func TestZstdcatAndDuckDBReadTheStore(t *testing.T) {
	p := Build(t, `sources: in: driver: "stdin"
pipelines: a: [{from: "in"}, {to: "archive"}]
sinks: archive: {driver: "store", path: "archive"}`)
	for _, events := range [][]string{Events(0, 20_000), Events(20_000, 20_001)} {
		p.Run(strings.NewReader(Text(events))).Expect(0)
	}
	Equal(t, Lines(tool(t, p.Dir, "", "sh", "-c", "zstdcat archive/*/*/*.zst")), Events(0, 20_001))
	query := "select count(*), max(n), count(hour) from read_json('archive/*/*/*.zst', hive_partitioning = true)"
	Equal(t, Lines(tool(t, p.Dir, "", "duckdb", "-csv", "-noheader", "-c", query)), []string{"20001,20000,20001"})
}
