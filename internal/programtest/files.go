package programtest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// DeadLetters is the file of dead letters, in a program's directory.
const DeadLetters = "state/dead-letters.ndjson"

// Path gives a path in the program's directory.
func (p *Program) Path(name string) string { return filepath.Join(p.Dir, name) }

// Append adds text to a file, which it creates with its folder.
func (p *Program) Append(name, text string) {
	p.t.Helper()
	Must(p.t, os.MkdirAll(filepath.Dir(p.Path(name)), 0o700))
	file, err := os.OpenFile(p.Path(name), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	Must(p.t, err)
	_, err = file.WriteString(text)
	closeErr := file.Close()
	Must(p.t, errors.Join(err, closeErr))
}

// Lines gives a file's whole lines; a missing file has none.
func (p *Program) Lines(name string) []string {
	p.t.Helper()
	content, err := os.ReadFile(p.Path(name))
	if !errors.Is(err, fs.ErrNotExist) {
		Must(p.t, err)
	}
	return Lines(string(content))
}

// AwaitLines waits until a file has this many lines.
func (p *Program) AwaitLines(name string, count int) {
	p.t.Helper()
	Await(p.t, fmt.Sprint(count, " lines in ", name), func() bool { return len(p.Lines(name)) >= count })
}

// Lines gives the whole lines of a text, without their ends.
func Lines(text string) []string {
	lines := strings.Split(text, "\n")
	return lines[:len(lines)-1]
}

// Text joins lines, each with a newline at its end.
func Text(lines []string) string { return strings.Join(append(slices.Clip(lines), ""), "\n") }

// Events gives JSON events whose field n counts from first to end-1.
func Events(first, end int) (lines []string) {
	for n := first; n < end; n++ {
		lines = append(lines, fmt.Sprintf(`{"n":%d,"kind":"%c","pad":"%0100d"}`, n, 'a'+n%3, n))
	}
	return lines
}

// Equal requires the same lines in the same order.
func Equal(t testing.TB, got, want []string) {
	t.Helper()
	if slices.Equal(got, want) {
		return
	}
	same := 0
	for same < min(len(got), len(want)) && got[same] == want[same] {
		same++
	}
	const linesShown = 10
	excerpt := func(lines []string) []string { return lines[same:min(same+linesShown, len(lines))] }
	diff := cmp.Diff(excerpt(want), excerpt(got), cmpopts.EquateEmpty())
	t.Fatalf("got %d lines, want %d; from line %d (-want +got):\n%s", len(got), len(want), same+1, diff)
}

// EqualUnordered requires the same lines, as often, in any order.
func EqualUnordered(t testing.TB, got, want []string) {
	t.Helper()
	Equal(t, slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
}

// Distinct gives the lines sorted and without repeats. At-least-once delivery may repeat any line.
func Distinct(lines []string) []string { return slices.Compact(slices.Sorted(slices.Values(lines))) }
