package scrub

import (
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// removed is what drop and select have taken from a record.
type removed struct{ keys, texts map[string]bool }

// SentMeta gives the JSON of a $meta as it may leave the state folder. A driver may have copied a field there, so
// it loses the members that have the name of a dropped field, or a value that only removed fields had.
func (r *Record) SentMeta(w *event.Workspace, json string) string {
	if r.rules == nil || r.rules.Only == nil && r.rules.Without == nil && r.rules.Overwritten == nil {
		return json
	}
	gone := removed{keys: map[string]bool{}, texts: map[string]bool{}}
	gone.addKeys(r.rules.Without)
	for _, text := range appendTexts(nil, w, r.entered) {
		gone.texts[text] = true
	}
	for _, text := range appendTexts(nil, w, r.rules.remove(w, r.entered)) {
		delete(gone.texts, text)
	}
	return lex.View(gone.appendWithout(nil, w, json))
}

// addKeys adds the last key of each path.
func (r *removed) addKeys(paths *value.Selection) {
	if paths == nil {
		return
	}
	r.addKeys(paths.Every)
	for key, inside := range paths.Fields {
		r.keys[key] = r.keys[key] || inside.IsWhole()
		r.addKeys(inside)
	}
}

func (r *removed) appendWithout(out []byte, w *event.Workspace, object string) []byte {
	out = append(out, '{')
	for key, member := range lex.Members(object) {
		name := lex.KeyText(key)
		isRecord := value.JSON(member).Kind() == value.KindRecord
		if r.keys[name] || !isRecord && r.showsIn(w, member) {
			continue
		}
		out = append(lex.AppendQuoted(lex.Separate(out), name), ':')
		if isRecord {
			out = r.appendWithout(out, w, member)
		} else {
			out = append(out, member...)
		}
	}
	return append(out, '}')
}

func (r *removed) showsIn(w *event.Workspace, json string) bool {
	for _, text := range appendTexts(nil, w, json) {
		if r.texts[text] {
			return true
		}
	}
	return false
}
