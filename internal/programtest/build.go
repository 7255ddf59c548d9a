// Package programtest builds specs and runs their programs, for tests.
package programtest

import (
	"flag"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/compiler/build"
	"github.com/pipec-dev/pipec/compiler/check"
	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/emit"
	"github.com/pipec-dev/pipec/compiler/model"
)

// Main runs a package's tests with a pipec cache of their own.
func Main(m *testing.M) {
	cache, err := os.MkdirTemp("", "pipec-cache-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(cache)
	err = os.Setenv("PIPEC_CACHE", cache)
	if err != nil {
		panic(err)
	}
	// These tests mostly wait, so more can run at once than there are cores. A -parallel flag overrides this.
	err = flag.Set("test.parallel", "8")
	if err != nil {
		panic(err)
	}
	m.Run()
}

// Race reports whether the test has the race detector. Programs are then built with it too.
func Race() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// emulatesARM64 has programs built for arm64, and run under qemu-user.
var emulatesARM64 = os.Getenv("PIPEC_TEST_ARM64") != ""

// Program is a built spec, with a working directory.
type Program struct {
	Binary, Dir string
	// Env is the whole environment of each run, as NAME=value.
	Env []string
	t   testing.TB
}

// Build builds the text of a spec.
func Build(t testing.TB, spec string) *Program {
	t.Helper()
	return BuildFile(t, SpecFile(t, spec))
}

// SpecFile writes a spec in a folder of its own.
func SpecFile(t testing.TB, spec string) (path string) {
	path = filepath.Join(t.TempDir(), "spec.cue")
	Must(t, os.WriteFile(path, []byte(spec), 0o600))
	return path
}

// IsValid reports whether the text of a spec has no errors.
func IsValid(t testing.TB, spec string) bool {
	_, diags := diagnose(t, SpecFile(t, spec))
	return !diags.HasErrors()
}

func diagnose(t testing.TB, path string) (*model.Spec, diag.List) {
	result, diags, err := check.Path(path, nil)
	Must(t, err)
	return result.Spec, diags
}

// Check gives the checked spec at a path, which must have no errors.
func Check(t testing.TB, path string) *model.Spec {
	t.Helper()
	spec, diags := diagnose(t, path)
	if diags.HasErrors() {
		var text strings.Builder
		Must(t, diags.WriteText(&text, false))
		t.Fatal(text.String())
	}
	return spec
}

// BuildFile builds the spec at a path.
func BuildFile(t testing.TB, path string) *Program {
	t.Helper()
	spec := Check(t, path)
	source, err := emit.Program(spec)
	Must(t, err)
	p := &Program{Binary: filepath.Join(t.TempDir(), "program"), Dir: t.TempDir(), t: t}
	options := build.Options{Output: p.Binary, Race: Race()}
	if emulatesARM64 {
		options.Platform = build.Platform{OS: "linux", Arch: "arm64"}
	}
	Must(t, build.Binary(t.Context(), source, options))
	return p
}

// Fresh gives the same program in an empty directory.
func (p *Program) Fresh(t testing.TB) *Program {
	return &Program{Binary: p.Binary, Dir: t.TempDir(), Env: slices.Clone(p.Env), t: t}
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
