// Package try runs a sample through the program that emit.Trial gives, and shows what becomes of each record.
package try

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/standin"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/trial"
	"github.com/pipec-dev/pipec/runtime/unpack"
)

// Sample is what the user wants to try.
type Sample struct {
	Content []byte
	// Path is empty for stdin.
	Path string
	// Source may be empty if the spec reads only one.
	Source string
	// Meta has the driver's fields, each as KEY=VALUE.
	Meta []string
}

// forSource gives the sample as the real driver of its source would hand it in, and the Attempt's Guess.
func (s Sample) forSource(spec *model.Spec) (_ *trial.Sample, guess string, _ error) {
	source, err := chooseSource(spec, s.Source)
	if err != nil {
		return nil, "", err
	}
	fields := meta{}
	for _, entry := range s.Meta {
		err = fields.set(source.Driver, entry)
		if err != nil {
			return nil, "", fmt.Errorf("--meta %s: %w", entry, err)
		}
	}
	sample := &trial.Sample{Transport: transportOf(source.Driver), Zone: source.Timezone.Value}
	sample.Source = source.Name
	sample.Payload = s.Content
	if source.Driver.Arrival == model.Push {
		sample.Label = cmp.Or(fields.text("sourcetype"), fields.text("source_type"))
		sample.IsText, guess = s.isText(source, fields)
	}
	fields.complete(source, s.Path, sample.Label)
	encoded, err := json.Marshal(fields)
	sample.Meta = string(encoded)
	return sample, guess, err
}

// isText reports whether a request is lines of text. If only its content tells, guess says so.
func (s Sample) isText(source *model.Source, fields meta) (isText bool, guess string) {
	headers, _ := fields["headers"].(map[string]string)
	isText, isDeclared := standin.DeclaredText(source.Driver, headers)
	if isDeclared {
		return isText, ""
	}
	isText = !startsLikeJSON(s.Content)
	if source.FormatIsStated || transportOf(source.Driver) != trial.Message {
		return isText, ""
	}
	guess = "guessed from its start that the sample is JSON"
	if isText {
		guess = "guessed from its start that the sample is lines of text"
	}
	switch source.Driver.Name {
	case "http":
		guess += "; the program goes by Content-Type: state it with --meta headers.content-type=text/plain or =application/json"
	case "splunk_hec":
		guess += "; the program goes by the endpoint, and takes /raw for text"
	}
	return isText, guess
}

// chooseSource gives the source of a name, or for no name the only one that a pipeline reads.
func chooseSource(spec *model.Spec, name string) (*model.Source, error) {
	var read []string
	for _, pipeline := range spec.Pipelines {
		for _, step := range model.Flatten(pipeline.Steps) {
			from, isFrom := step.(*model.From)
			if isFrom {
				read = append(read, from.Source.Value)
			}
		}
	}
	switch {
	case name == "" && len(read) == 1:
		name = read[0]
	case name == "":
		return nil, fmt.Errorf("the spec reads %d sources: choose one of %s with --source", len(read), strings.Join(read, ", "))
	case !slices.Contains(read, name):
		return nil, fmt.Errorf("no pipeline reads a source %q: %s", name, suggest(name, read))
	}
	index := slices.IndexFunc(spec.Sources, func(source *model.Source) bool { return source.Name == name })
	return spec.Sources[index], nil
}

func suggest(wrong string, names []string) string {
	nearest, isNear := diag.Nearest(wrong, names)
	switch {
	case isNear:
		return fmt.Sprintf("did you mean %q?", nearest)
	case len(names) == 0:
		return "there are none"
	}
	return "choose one of " + strings.Join(names, ", ")
}

func transportOf(driver *model.Driver) trial.Transport {
	switch {
	case driver.Name == "syslog":
		return trial.Syslog
	case standin.ReadsFiles(driver), driver.Name == "socket":
		return trial.Stream
	}
	return trial.Message
}

// startsLikeJSON guesses whether a sender would mark this content as JSON or as text.
func startsLikeJSON(content []byte) bool {
	text := unpack.NewReader(bytes.NewReader(content))
	defer func() { _ = text.Close() }()
	var head [4096]byte
	n, _ := unpack.Fill(text, head[:]) // the program reports any damage
	start := strings.TrimSpace(format.TrimStart(string(head[:n])))
	if strings.HasPrefix(start, "[") {
		start = strings.TrimSpace(start[1:]) // a line of text may start with a time in brackets
	}
	return strings.HasPrefix(start, "{")
}

// meta is a driver's fields. Each is a string, a json.Number or a map[string]string.
type meta map[string]any

func (m meta) text(name string) string {
	text, _ := m[name].(string)
	return text
}

// set takes KEY=VALUE, where KEY is a field or an entry of one, as in headers.tenant.
func (m meta) set(driver *model.Driver, entry string) error {
	key, text, hasValue := strings.Cut(entry, "=")
	if !hasValue {
		return fmt.Errorf("write it as %s=VALUE", key)
	}
	name, inner, hasInner := strings.Cut(key, ".")
	var names []string
	for _, field := range driver.Fields.Fields {
		names = append(names, field.Name)
	}
	index := slices.Index(names, name)
	if index < 0 {
		return fmt.Errorf("the driver %s has no field %q: %s", driver.Name, name, suggest(name, names))
	}
	kinds := driver.Fields.Fields[index].Shape.Resolved().Kinds
	switch {
	case kinds&model.Record != 0 && !hasInner:
		return fmt.Errorf("%s has entries: write one as %s.NAME=VALUE", name, name)
	case kinds&model.Record != 0:
		if slices.Contains(driver.LowerCase, name) {
			inner = strings.ToLower(inner)
		}
		m.entries(name)[inner] = text
	case hasInner:
		return fmt.Errorf("%s has no entries: write it as %s=VALUE", name, name)
	case kinds&model.String != 0:
		m[name] = text
	default:
		var number json.Number
		err := json.Unmarshal([]byte(text), &number)
		if err != nil || number == "" {
			return fmt.Errorf("%s is a number", name)
		}
		m[name] = number
	}
	return nil
}

func (m meta) entries(name string) map[string]string {
	entries, exists := m[name].(map[string]string)
	if !exists {
		entries = map[string]string{}
		m[name] = entries
	}
	return entries
}

// complete adds the fields that follow from the sample's path and label, and a placeholder for each other field that
// the driver always has.
func (m meta) complete(source *model.Source, path, label string) {
	now := time.Now().UTC().Format(time.RFC3339)
	implied := map[string]string{"peer": "127.0.0.1", "timestamp": now, "publish_time": now}
	if source.Driver.Arrival == model.Push {
		implied["path"] = "/"
	}
	maps.Copy(implied, standin.ImpliedFields(source, cmp.Or(m.text("path"), m.text("name"), path), label))
	for _, field := range source.Driver.Fields.Fields {
		name, kinds := field.Name, field.Shape.Resolved().Kinds
		switch {
		case m[name] != nil, field.Optional && implied[name] == "":
		case kinds&model.Record != 0:
			m.entries(name)
		case kinds&model.String != 0:
			m[name] = implied[name]
		default:
			m[name] = json.Number("0")
		}
	}
}
