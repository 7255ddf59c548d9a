package standin

import (
	"maps"
	"path/filepath"
	"regexp"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/runtime/format/lines"
)

// ImpliedFields gives the fields that follow from an input's path, its sender's label and the source's keys.
// The driver may have only some of them.
func ImpliedFields(source *model.Source, path, label string) map[string]string {
	implied := map[string]string{"sourcetype": label, "source_type": label}
	if path != "" && ReadsFiles(source.Driver) {
		implied["path"] = path
		implied["key"] = path
		implied["name"] = filepath.Base(path)
	}
	if source.ReadsPods() {
		maps.Copy(implied, podFields(path))
	}
	for name, key := range source.Driver.Among {
		choices, _ := model.Lookup(source.Config, key).(model.ConfigList)
		first, _ := choices[0].(model.ConfigString)
		implied[name] = first.Value
	}
	return implied
}

// podLog matches the end of the path of a file that the kubelet keeps.
var podLog = regexp.MustCompile(`(?:^|/)([^/_]+)_([^/_]+)_[^/_]+/([^/]+)/\d+\.log[^/]*$`)

// podFields gives the namespace, pod and container that the path of a pod's log names, or placeholders for any other
// path.
func podFields(path string) map[string]string {
	parts := podLog.FindStringSubmatch(filepath.ToSlash(path))
	if parts == nil {
		parts = []string{path, "default", "pod", "container"}
	}
	return map[string]string{"namespace": parts[1], "pod": parts[2], "container": parts[3], "node": "node"}
}

// ReadsFiles reports whether a driver's input is files or objects.
func ReadsFiles(driver *model.Driver) bool {
	return driver.Arrival == model.OnHost || driver.Name == "aws_s3"
}

// DeclaredText reports whether the driver takes a request with these headers for lines of text.
// isDeclared is false if they do not tell.
func DeclaredText(driver *model.Driver, headers map[string]string) (isText, isDeclared bool) {
	if driver.Event != nil {
		return false, true
	}
	contentType, isStated := headers["content-type"]
	if !isStated || driver.Name != "http" {
		return false, false
	}
	return lines.IsContentType(contentType), true
}
