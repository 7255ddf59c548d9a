package main

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"pipec": main}) }

func TestScripts(t *testing.T) {
	goEnv := map[string]string{"PIPEC_CACHE": t.TempDir(), "EXAMPLES": must(os.Getwd()) + "/../../examples"}
	output := must(exec.Command("go", "env", "-json", "GOCACHE", "GOMODCACHE", "GOPROXY", "GOFLAGS", "GOSUMDB").Output())
	err := json.Unmarshal(output, &goEnv)
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata", RequireExplicitExec: true, UpdateScripts: os.Getenv("UPDATE_SCRIPTS") != "",
		Setup: func(env *testscript.Env) error {
			for name, value := range goEnv {
				env.Setenv(name, value)
			}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits runs a command that must fail with a given status.
func exits(script *testscript.TestScript, _ bool, args []string) {
	err := script.Exec(args[1], args[2:]...)
	if failure, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(failure.ExitCode()) != args[0] {
		script.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func TestEveryExamplePassesItsTests(t *testing.T) {
	paths, _ := filepath.Glob("../../examples/*/spec.cue")
	for _, path := range paths {
		t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) {
			t.Parallel()
			folder := must(filepath.Abs(filepath.Dir(path)))
			// Each way gives the working directory, and the spec as it is named from there.
			for _, way := range [][2]string{{"../..", strings.TrimPrefix(path, "../../")}, {folder, "."}, {t.TempDir(), folder}} {
				cmd := exec.Command("pipec", "test", way[1])
				cmd.Dir = way[0]
				output, err := cmd.CombinedOutput()
				if err != nil || !strings.Contains(string(output), "ok ") {
					t.Errorf("%s in %s: %v:\n%s", way[1], way[0], err, output)
				}
			}
		})
	}
}
