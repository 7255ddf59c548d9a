package scrub

import (
	"cmp"
	"maps"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/lex"
)

// Outline is a JSON object with the keys of some fields of a record, and none of its values.
type Outline string

// outlineOfRemoved gives the Outline of the fields that are in record but not in kept. It does not look into lists.
func outlineOfRemoved(w *event.Workspace, record, kept string) Outline {
	if len(record) == len(kept) {
		return ""
	}
	buffer := w.Buffer()
	*buffer = appendRemoved(*buffer, record, kept)
	if string(*buffer) == "{}" {
		return ""
	}
	return Outline(lex.View(*buffer))
}

func appendRemoved(outline []byte, record, kept string) []byte {
	keptFields := maps.Collect(lex.Members(kept))
	outline = append(outline, '{')
	for key, field := range lex.Members(record) {
		keptField := cmp.Or(keptFields[key], "{}")
		before := len(outline)
		switch {
		case field[0] == '{' && field != "{}" && keptField[0] == '{':
			outline = lex.AppendKey(outline, key)
			start := len(outline)
			outline = appendRemoved(outline, field, keptField)
			if len(outline) == start+len("{}") {
				outline = outline[:before]
			}
		case keptFields[key] == "":
			outline = lex.AppendKey(outline, key)
			outline = append(outline, '0')
		}
	}
	return append(outline, '}')
}

// Needed gives the path of a field in an outline that the rules would keep, or "" if they would remove them all.
func (r *Rules) Needed(w *event.Workspace, lacks Outline) string {
	var outline event.Event
	_, err := w.Scan(&outline, string(lacks))
	if err != nil || lacks[0] != '{' {
		return ""
	}
	if r == nil {
		return firstPath(outline.JSON)
	}
	return firstPath(r.remove(w, outline.JSON))
}

// firstPath gives the path of the first field that is no record.
func firstPath(record string) string {
	for key, field := range lex.Members(record) {
		if field[0] != '{' {
			return lex.KeyText(key)
		}
		inner := firstPath(field)
		if inner != "" {
			return lex.KeyText(key) + "." + inner
		}
	}
	return ""
}
