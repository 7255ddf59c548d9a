package otlp

import (
	"cmp"
	"fmt"
	"strings"
	"sync"

	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/scan"
)

// jsonExport is an export in JSON. Its envelope is taken apart only once, since JSON has no lengths, and so each
// level costs a pass over all that it holds.
type jsonExport struct {
	resources []jsonResource
	fault     string
}

// jsonResource and jsonScope have valid and compact JSON. Those without records are left out.
type jsonResource struct {
	resource string
	scopes   []jsonScope
}

type jsonScope struct{ scope, records string }

// maxRequestDepth is far above limits.depth, so that a record that is too deep does not harm its request.
const maxRequestDepth = 10_000

var (
	envelopeFields = scan.NewTable([]scan.Path{{"resourceLogs"}, {"resource_logs"}})
	scanners       = sync.Pool{New: func() any { return scan.NewScanner(envelopeFields, maxRequestDepth) }}
)

// resourceLogsOf gives the list in a request, or "". It reports false for a body that is not a request.
func resourceLogsOf(body string) (list string, isRequest bool) {
	body = strings.TrimSpace(format.TrimStart(body))
	if !strings.HasPrefix(body, "{") {
		return "", false
	}
	scanner := scanners.Get().(*scan.Scanner)
	defer scanners.Put(scanner)
	spans := make([]scan.Span, envelopeFields.Len())
	size, quirks, err := scanner.Scan(body, spans)
	if err != nil || size < len(body) {
		return "", false
	}
	if quirks != 0 {
		body = lex.View(scanner.Tidy(make([]byte, 0, size), body, quirks, spans))
	}
	for _, span := range spans {
		if span.End > span.Start {
			return body[span.Start:span.End], true
		}
	}
	// An object with only other fields is some other JSON, which must not be acknowledged and forgotten.
	return "", body == "{}"
}

func newJSONExport(body string) (e jsonExport) {
	list, isRequest := resourceLogsOf(body)
	d := jsonDecoder{new(writer)}
	for resourceLogs := range d.elements(list) {
		resource, allScopeLogs := d.two(resourceLogs, "resource", "scopeLogs")
		e.checkList(d, resourceLogs, "resource", "scopeLogs", allScopeLogs)
		var scopes []jsonScope
		for scopeLogs := range d.elements(allScopeLogs) {
			scope, records := d.two(scopeLogs, "scope", "logRecords")
			e.checkList(d, scopeLogs, "scope", "logRecords", records)
			if d.is('[', records) && records != "[]" {
				scopes = append(scopes, jsonScope{scope, records})
			}
		}
		if scopes != nil {
			e.resources = append(e.resources, jsonResource{resource, scopes})
		}
	}
	if !isRequest || d.fault != "" {
		e.fault = notARequest
	}
	return e
}

// checkList looks at a message whose list is empty or left out. If an unknown field has content, the records are
// likely there, and must not be acknowledged and forgotten.
func (e *jsonExport) checkList(d jsonDecoder, message, otherName, listName, list string) {
	if e.fault != "" || list != "" && list != "[]" {
		return
	}
	for name, json := range d.members(message) {
		hasContent := (json[0] == '[' || json[0] == '{') && len(json) > len("[]")
		if name != otherName && hasContent {
			e.fault = fmt.Sprintf("the body has %.100q where OTLP has %q", name, listName)
		}
	}
}

func (jsonExport) appendAlone(request []byte, resource, scope, record string) []byte {
	return fmt.Appendf(request, `{"resourceLogs":[{"resource":%s,"scopeLogs":[{"scope":%s,"logRecords":[%s]}]}]}`,
		cmp.Or(resource, "{}"), cmp.Or(scope, "{}"), record)
}

func (e jsonExport) walk(v visitor) string {
	for _, resource := range e.resources {
		v.visitResource(resource.resource)
		for _, scope := range resource.scopes {
			v.visitScope(scope.scope)
			for record := range lex.Elements(scope.records) {
				v.visitRecord(record)
			}
		}
	}
	return e.fault
}
