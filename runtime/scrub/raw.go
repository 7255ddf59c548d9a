package scrub

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// RedactRaw applies a redaction to an event's $raw. It must run before the event itself is redacted. A JSON
// object has its strings redacted, and so stays JSON; any other record is one text.
func RedactRaw(w *event.Workspace, redaction Redaction, e *event.Event) {
	if e.Raw == "" {
		return
	}
	var redacted string
	json, isObject := rawObject(w, e)
	if isObject {
		redacted = redactObject(w, redaction, e.Raw, json)
	} else {
		redacted = redactRecord(w, redaction, e)
	}
	if redacted != e.Raw {
		e.ReplaceRaw(redacted)
	}
}

// rawObject gives $raw in an event's form, unless it is no JSON object or the event treats it as a line of text.
func rawObject(w *event.Workspace, e *event.Event) (json string, isObject bool) {
	if e.Raw == e.JSON {
		return e.JSON, true
	}
	if !strings.HasPrefix(e.Raw, "{") || e.JSON == "" {
		return "", false
	}
	message, _ := w.Text(e.This().Field("message"))
	if message == e.Raw {
		return "", false
	}
	return compactObject(w, e.Raw)
}

// compactObject gives a text without white space and repeated keys, if it is one JSON object.
func compactObject(w *event.Workspace, text string) (json string, isObject bool) {
	if !strings.HasPrefix(text, "{") {
		return "", false
	}
	var scanned event.Event
	end, err := w.Scan(&scanned, text)
	return scanned.JSON, err == nil && strings.TrimSpace(text[end:]) == ""
}

// redactObject gives raw itself if it has no match. json is raw without white space and repeated keys.
func redactObject(w *event.Workspace, redaction Redaction, raw, json string) string {
	redacted := redaction.Raw(w, json)
	if redacted != json || json == raw {
		return redacted
	}
	// json has only the last value of a repeated key. An earlier value may have a match.
	withRepeats := withoutSpace(w, raw)
	if withRepeats != json && redaction.Raw(w, withRepeats) != withRepeats {
		return json
	}
	return raw
}

// withoutSpace gives valid JSON without the white space between its tokens.
func withoutSpace(w *event.Workspace, json string) string {
	out := w.Buffer()
	for i := 0; i < len(json); {
		end := i + 1
		if json[i] == '"' {
			end = lex.StringEnd(json, i)
		}
		if !lex.IsSpace(json[i]) {
			*out = append(*out, json[i:end]...)
		}
		i = end
	}
	return lex.View(*out)
}

// maxValues is the most values that redactRecord looks up in one record.
const maxValues = 256

// redactRecord redacts a $raw that is not JSON, such as a CSV row or a syslog message. An anchored pattern may match
// one of the event's values but not the whole record, so each matching value is looked up in the record and replaced
// there. That cannot work if the record has the value in an escaped form, and is too slow for more than maxValues. In
// those cases the redacted event, as JSON, replaces the record.
func redactRecord(w *event.Workspace, redaction Redaction, e *event.Event) string {
	raw := e.Raw
	redactedEvent := redaction.Raw(w, e.JSON)
	if redactedEvent == e.JSON {
		return redactText(w, redaction, raw)
	}
	texts := appendTexts(nil, w, e.JSON)
	if len(texts) > maxValues {
		return redactedEvent
	}
	var replacements []string
	for _, text := range texts {
		redacted := redactText(w, redaction, text)
		switch {
		case redacted == text || text == "":
		case text == raw:
			return redacted
		case strings.Contains(raw, text):
			replacements = append(replacements, text)
		case strings.ContainsAny(text, `"\]`):
			return redactedEvent
		}
	}
	return replaceValues(w, redaction, raw, replacements)
}

// replaceValues redacts each of some values within a record, and the text between them on its own.
func replaceValues(w *event.Workspace, redaction Redaction, raw string, values []string) string {
	if len(values) == 0 {
		return redactText(w, redaction, raw)
	}
	longest := slices.MaxFunc(values, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	others := slices.DeleteFunc(slices.Clone(values), func(text string) bool { return text == longest })
	parts := strings.Split(raw, longest)
	for i, part := range parts {
		inside := slices.DeleteFunc(slices.Clone(others), func(text string) bool { return !strings.Contains(part, text) })
		parts[i] = replaceValues(w, redaction, part, inside)
	}
	return strings.Join(parts, redactText(w, redaction, longest))
}

// appendTexts appends the text of each string and number in some JSON.
func appendTexts(texts []string, w *event.Workspace, json string) []string {
	switch value.JSON(json).Kind() {
	case value.KindString, value.KindNumber:
		texts = append(texts, w.Format(value.JSON(json)))
	case value.KindRecord:
		for _, member := range lex.Members(json) {
			texts = appendTexts(texts, w, member)
		}
	case value.KindList:
		for element := range lex.Elements(json) {
			texts = appendTexts(texts, w, element)
		}
	}
	return texts
}

func redactText(w *event.Workspace, redaction Redaction, text string) string {
	json := eventOfLine(w, text)
	redacted := redaction.Raw(w, json)
	if redacted == json {
		return text
	}
	return lineOfEvent(w, redacted)
}
