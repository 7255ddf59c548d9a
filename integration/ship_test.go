//go:build integration

package integration_test

import (
	"encoding/json"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

func buildPipec(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "pipec")
	tool(t, "..", "", "go", "build", "-o", path, "./cmd/pipec")
	return path
}

const fileToFile = `name: "copy"
sources: in: {driver: "file", path: "/in.ndjson"}
pipelines: a: [{from: "in"}, {set: at: "parse_time(t, '%F %R', 'Europe/Berlin')"}, {to: "out"}]
sinks: out: {driver: "file", path: "out.ndjson"}`

func TestAPushedImageRunsInRunc(t *testing.T) {
	pipec, dir := buildPipec(t), t.TempDir()
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	reference := server.Listener.Addr().String() + "/logs/copy:v1"
	pushed := tool(t, filepath.Dir(SpecFile(t, fileToFile)), "", pipec, "build", "spec.cue", "--push", reference)
	written := tool(t, filepath.Dir(SpecFile(t, fileToFile)), "", pipec, "build", "spec.cue", "--oci", "image")
	if _, digest, _ := strings.Cut(pushed, "@"); digest == "" || written != "image@"+digest {
		t.Errorf("two folders give two images: %s%s", pushed, written)
	}

	tool(t, dir, "", "skopeo", "copy", "--src-tls-verify=false", "docker://"+reference, "oci:image:v1")
	var image struct{ Layers []struct{ Size int } }
	Must(t, json.Unmarshal([]byte(tool(t, dir, "", "skopeo", "inspect", "--raw", "oci:image:v1")), &image))
	size := 0
	for _, layer := range image.Layers {
		size += layer.Size
	}
	if size == 0 || size >= 6e6 {
		t.Errorf("the image has %d bytes", size)
	}

	tool(t, dir, "", "umoci", "unpack", "--image", "image:v1", "bundle")
	bundle := filepath.Join(dir, "bundle")
	// No terminal is attached, and the state volume is to be the image's own folder.
	config := tool(t, bundle, "", "jq", `.process.terminal = false | del(.mounts[] | select(.destination == "/var/lib/pipec"))`, "config.json")
	Must(t, os.WriteFile(filepath.Join(bundle, "config.json"), []byte(config), 0o600))
	Must(t, os.WriteFile(filepath.Join(bundle, "rootfs/in.ndjson"), []byte(`{"t":"2026-07-01 12:00"}`), 0o644))
	tool(t, bundle, "", "runc", "--root", filepath.Join(dir, "runc"), "run", "pipec-test")
	Equal(t, Lines(tool(t, bundle, "", "sh", "-c", "cd rootfs/var/lib/pipec && stat -c %u out.ndjson && cat out.ndjson")),
		[]string{"65532", `{"t":"2026-07-01 12:00","at":"2026-07-01T10:00:00Z"}`})
}

func TestASecretIsInNeitherAnImageNorGeneratedCodeNorManifests(t *testing.T) {
	const marker = "hunter2-marker"
	t.Setenv("HMAC_KEY", marker)
	pipec, dir := buildPipec(t), filepath.Dir(SpecFile(t, strings.Replace(fileToFile, "set: at:", `set: id: "hmac_sha256(t, secret('HMAC_KEY'))", set: at:`, 1)))
	tool(t, dir, "", pipec, "build", "spec.cue", "--oci", "image", "--platform", "linux/"+runtime.GOARCH)
	tool(t, dir, "", pipec, "gen", "spec.cue", "--module", "-o", "module")
	manifests := tool(t, dir, "", pipec, "k8s", "spec.cue", "--image", "logs:v1")
	for place, text := range map[string]string{
		"the image":     tool(t, dir, "", "sh", "-c", "gzip -cdf image/blobs/*/*"),
		"the module":    tool(t, dir, "", "find", "module", "-type", "f", "-exec", "cat", "{}", "+"),
		"the manifests": manifests,
	} {
		if !strings.Contains(text, "HMAC_KEY") || strings.Contains(text, marker) {
			t.Errorf("%s should have the secret's name, and not its value", place)
		}
	}
}

func TestABadRegistryIsOneLineAndLeavesNothing(t *testing.T) {
	pipec, dir := buildPipec(t), filepath.Dir(SpecFile(t, fileToFile))
	refusing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer refusing.Close()
	for _, address := range []string{refusing.Listener.Addr().String(), FreeAddress(t)} {
		cmd := exec.Command(pipec, "build", "spec.cue", "--oci", "image", "--push", address+"/copy:v1")
		cmd.Dir = dir
		output, _ := cmd.CombinedOutput()
		left, _ := os.ReadDir(dir)
		if cmd.ProcessState.ExitCode() != 2 || len(Lines(string(output))) != 1 || !strings.Contains(string(output), address) || len(left) != 1 {
			t.Errorf("exit status %d, files %v, output:\n%s", cmd.ProcessState.ExitCode(), left, output)
		}
	}
}

func TestManifestsDecodeStrictlyAndStartersPassCueVet(t *testing.T) {
	pipec, dir := buildPipec(t), t.TempDir()
	tool(t, "peers", "", "go", "build", "-o", dir, "./manifests")
	paths, _ := filepath.Glob("../examples/*/spec.cue")
	for _, starter := range []string{"file", "hec", "kafka", "kubernetes", "pubsub", "s3"} {
		tool(t, dir, "", pipec, "init", starter, "--template", starter)
		tool(t, filepath.Join(dir, starter), "", "cue", "vet", "-c", ".")
		paths = append(paths, filepath.Join(dir, starter))
	}
	for _, path := range paths {
		if !strings.HasPrefix(path, "..") || Check(t, path).Sources[0].Driver.Name != "stdin" {
			kinds := tool(t, dir, tool(t, ".", "", pipec, "k8s", path, "--image", "registry.example/app:v1", "--namespace", "logs"), filepath.Join(dir, "manifests"))
			if !strings.Contains(kinds, "StatefulSet") && !strings.Contains(kinds, "DaemonSet") {
				t.Errorf("%s gives only %s", path, kinds)
			}
		}
	}
}
