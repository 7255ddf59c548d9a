package standin

import (
	"path/filepath"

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
	for name, key := range source.Driver.Among {
		choices, _ := model.Lookup(source.Config, key).(model.ConfigList)
		first, _ := choices[0].(model.ConfigString)
		implied[name] = first.Value
	}
	return implied
}

// ReadsFiles reports whether a driver's input is files or objects.
func ReadsFiles(driver *model.Driver) bool {
	return driver.Arrival == model.OnHost || driver.Name == "aws_s3"
}

// DeclaredText reports whether the driver takes a request with these headers for lines of text.
// isDeclared is false if they do not tell.
func DeclaredText(driver *model.Driver, headers map[string]string) (isText, isDeclared bool) {
	contentType, isStated := headers["content-type"]
	if !isStated || driver.Name != "http" {
		return false, false
	}
	return lines.IsContentType(contentType), true
}
