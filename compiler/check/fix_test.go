package check_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/compiler/diag"
)

// Each marked line has one mistake, so a fix must leave none there, and cause none elsewhere.
func TestEverySuggestedFixMendsItsSpec(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.cue")
	applied := 0
	for _, path := range paths {
		text, _ := diag.ReadSource(path)
		before := diagnose(t, path)
		for _, d := range before {
			line := strings.Split(text, "\n")[d.Pos.Line-1]
			want := mark.FindStringSubmatch(line)
			switch {
			case d.Fix != nil && want != nil && want[5] == "no fix":
				t.Errorf("%s has a fix, which is a guess: %s", d.Pos, d.Help)
			case d.Fix != nil && want != nil:
				applied++
				expectMended(t, d, d.Fix.Apply(text), want[5], before)
			case want != nil && want[5] != "" && want[5] != "no fix":
				t.Errorf("%s has no fix: %s", d.Pos, d.Help)
			}
		}
	}
	if applied < 50 {
		t.Errorf("only %d fixes were applied", applied)
	}
}

func expectMended(t *testing.T, fixed diag.Diagnostic, mended, want string, before diag.List) {
	t.Helper()
	line, _, _ := strings.Cut(strings.Split(mended, "\n")[fixed.Pos.Line-1], " // ")
	if !strings.Contains(line, want) {
		t.Errorf("%s is mended to %s, without %s", fixed.Pos, line, want)
	}
	folder := t.TempDir()
	err := os.CopyFS(filepath.Join(folder, "sigma"), os.DirFS("testdata/sigma"))
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(folder, "spec.cue")
	err = os.WriteFile(path, []byte(mended), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range diagnose(t, path) {
		isOld := slices.ContainsFunc(before, func(old diag.Diagnostic) bool { return old.Pos.Line == d.Pos.Line && old.Code == d.Code })
		if d.Pos.Line == fixed.Pos.Line || !isOld && d.Severity == diag.Error {
			t.Errorf("%s is mended to %s, which leaves line %d with: %s", fixed.Pos, line, d.Pos.Line, d.Message)
		}
	}
}
