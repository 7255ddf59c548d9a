package check

import (
	"fmt"
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
)

// checkComposed reports a format other than JSON on a driver that composes its own events, such as journald. It checks
// only the parsers that the source names: one that a sender could choose by its label may be meant for another source.
func (c *checker) checkComposed(f *feed) {
	if f.Driver.Event == nil {
		return
	}
	formats := []*model.Text{&f.Format}
	for _, name := range f.tags {
		parser := c.parsers.byName[name]
		if parser != nil && parser.Format != nil {
			formats = append(formats, parser.Format)
		}
	}
	text := "message"
	if f.Driver.Name == "otlp" {
		text = "string(body)"
	}
	for _, format := range formats {
		if format.Value != "json" {
			mistake := c.errorf(diag.Schema, format.Pos, "the source %q gives whole events, which cannot be read as %q", f.Name, format.Value)
			mistake.Help = fmt.Sprintf(`remove format, and parse the text in a step, such as {merge: "parse_kv(%s)"}`, text)
		}
	}
}

// joinAttribute makes resource.service.name the attribute "service.name", since OpenTelemetry's names have dots.
func joinAttribute(driver *model.Driver, path model.Path) model.Path {
	if driver.Name != "otlp" || len(path) <= 2 || path[0].Key != "resource" {
		return path
	}
	var words []string
	for _, segment := range path[1:] {
		if segment.Key == "" || strings.Contains(segment.Key, ".") {
			return path
		}
		words = append(words, segment.Key)
	}
	return model.Path{path[0], {Key: strings.Join(words, ".")}}
}
