// Package build turns generated source into a static binary, with the user's Go toolchain.
package build

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// ErrNoToolchain means that there is no go command.
var ErrNoToolchain = errors.New("building needs Go, and there is no go command on the PATH: " +
	"install Go 1.26 or later from https://go.dev/dl/ (pipec check works without it)")

// Options are the choices of one build.
type Options struct {
	// Output is the binary's path.
	Output string
	Platform
	// ForImage adds the time zones, which an image has no files for.
	ForImage bool
	// Race builds with the race detector, which needs a C compiler.
	Race bool
	// Progress, if not nil, hears of each module that is downloaded and each package that is compiled.
	Progress func(activity string)
}

// mainPackage is where the generated file appears in the module. Only the overlay has it.
const mainPackage = "app"

// Binary builds a program. It does nothing if Output is up to date.
func Binary(ctx context.Context, source []byte, options Options) error {
	goCommand, err := exec.LookPath("go")
	if err != nil {
		return ErrNoToolchain
	}
	output, err := filepath.Abs(options.Output)
	if err != nil {
		return err
	}
	info, err := os.Stat(output)
	if err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder: name the binary with -o", options.Output)
	}
	module, err := unpackModule()
	if err != nil {
		return fmt.Errorf("cannot unpack the runtime: %w", err)
	}
	scratch, err := os.MkdirTemp("", "pipec-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	overlay, err := writeOverlay(scratch, source)
	if err != nil {
		return err
	}

	// Packing functions closer than the default makes a binary 1% smaller, and no slower.
	cmd := exec.CommandContext(ctx, goCommand, "build", "-v", "-mod=readonly", "-trimpath", "-buildvcs=false",
		fmt.Sprint("-race=", options.Race), "-overlay", overlay, "-o", output,
		"-ldflags=-s -w -funcalign=16 -X "+modulePath+"/runtime/program.version="+Version(source))
	cmd.Args = append(cmd.Args, contentFlags(source, options)...)
	cmd.Args = append(cmd.Args, "./"+mainPackage)
	cmd.Dir = module
	cgo := "CGO_ENABLED=0"
	if options.Race {
		cgo = "CGO_ENABLED=1"
	}
	cmd.Env = append(cmd.Environ(), "GOWORK=off", "GO111MODULE=on", cgo)
	if options.OS != "" {
		cmd.Env = append(cmd.Env, "GOOS="+options.OS, "GOARCH="+options.Arch)
	}
	return run(cmd, options.Progress)
}

// contentFlags gives the flags that decide what goes into the binary. An image needs the time zones. Without a network
// driver, only the admin server uses HTTP and protobuf, so HTTP/2 is left out and those libraries are not inlined,
// which makes the binary smaller.
func contentFlags(source []byte, options Options) (flags []string) {
	var tags []string
	if options.ForImage {
		tags = append(tags, "timetzdata")
	}
	if !usesNetwork(source) {
		tags = append(tags, "nethttpomithttp2")
		flags = append(flags, "-gcflags=google.golang.org/protobuf/...=-l", "-gcflags=github.com/prometheus/...=-l")
	}
	return append(flags, "-tags="+strings.Join(tags, ","))
}

// localDrivers are the drivers that never use the network.
var localDrivers = []string{"stdin", "stdout", "file", "store", "journald", "parquet", "discard"}

func usesNetwork(source []byte) bool {
	folders, _ := runtimeImports(source) // the go command reports bad source
	return slices.ContainsFunc(folders, func(folder string) bool {
		kind, driver := path.Split(folder)
		return (kind == "runtime/source/" || kind == "runtime/sink/") && !slices.Contains(localDrivers, driver)
	})
}

// Version identifies a program by its code and its runtime.
func Version(source []byte) string {
	runtime, _ := moduleDigest() // embedded files can always be read
	return fmt.Sprintf("%.6x", sha256.Sum256(append([]byte(runtime), source...)))
}

// writeOverlay writes the program's files into scratch, and gives the path of the file that makes `go build -overlay`
// see them in the module.
func writeOverlay(scratch string, source []byte) (string, error) {
	files, err := split(source)
	if err != nil {
		return "", err
	}
	replacements := map[string]string{}
	for name, text := range files {
		file := filepath.Join(scratch, fmt.Sprint(len(replacements), ".go"))
		replacements[filepath.FromSlash(name)] = file
		err = errors.Join(err, os.WriteFile(file, []byte(text), 0o600))
	}
	overlay := filepath.Join(scratch, "overlay.json")
	mapping, encodingErr := json.Marshal(map[string]map[string]string{"Replace": replacements})
	return overlay, errors.Join(err, encodingErr, os.WriteFile(overlay, mapping, 0o600))
}

// run runs `go build -v`. It passes the lines about downloads and packages to progress, and puts any others into its
// error.
func run(cmd *exec.Cmd, progress func(string)) error {
	stderr, err := cmd.StderrPipe()
	if err != nil {
		return err
	}
	err = cmd.Start()
	if err != nil {
		return err
	}
	if progress == nil {
		progress = func(string) {}
	}
	var complaints []string
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		switch line := lines.Text(); {
		case strings.HasPrefix(line, "go: downloading "):
			progress(strings.TrimPrefix(line, "go: "))
		case line != "" && !strings.ContainsAny(line, " \t"):
			progress("compiling " + line)
		default:
			complaints = append(complaints, line)
		}
	}
	err = cmd.Wait()
	if err != nil {
		return fmt.Errorf("go build failed (%w):\n%s", err, strings.Join(complaints, "\n"))
	}
	return nil
}
