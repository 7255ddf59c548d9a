package scrub

import (
	"strings"

	"github.com/pipec-dev/pipec/runtime/event"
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
		redacted = redactText(w, redaction, e.Raw)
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
	var scanned event.Event
	end, err := w.Scan(&scanned, e.Raw)
	return scanned.JSON, err == nil && strings.TrimSpace(e.Raw[end:]) == ""
}

// redactObject gives raw itself if it has no match. json is raw without white space and repeated keys.
func redactObject(w *event.Workspace, redaction Redaction, raw, json string) string {
	redacted := redact(w, redaction, json)
	if redacted != json || json == raw {
		return redacted
	}
	// The first value of a repeated key may have a match.
	asText := redactText(w, redaction, raw)
	if asText != raw {
		return json
	}
	return raw
}

func redactText(w *event.Workspace, redaction Redaction, text string) string {
	json := eventOfLine(w, text)
	redacted := redact(w, redaction, json)
	if redacted == json {
		return text
	}
	return lineOfEvent(w, redacted)
}
