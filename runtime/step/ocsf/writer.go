package ocsf

import (
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// writer copies values whose parts are known only at run time. It checks them against their attributes on the way, and
// adds captions.
type writer struct {
	c *value.Context
	// converts allows what a map allows, such as "443" for a port.
	converts bool
	// used has the profiles of the attributes so far. Those in banned must not be used.
	used, banned profileSet
	// isLossy is set when what is written does not say all that the value did.
	isLossy bool
	// member is the last value of an enum that was written.
	member *member
	breach breach
	// replaced has the event's own values that a step without a map has overwritten.
	replaced []replacement
}

// outcome is what became of a value. Unless it is written, the JSON is as it was before.
type outcome uint8

const (
	written outcome = iota
	absent
	refused
)

// breach is why the last value was refused. It is kept in parts, since most are never put into words.
type breach struct {
	// trail is the attribute's path, from the inside out.
	trail   []string
	problem string
	// unmet, if not nil, is a record that has only the attributes in present.
	unmet   *record
	present fieldSet
}

func (b *breach) String() string {
	if b.unmet != nil {
		b.problem = b.unmet.lack(b.present)
	}
	if len(b.trail) == 0 {
		return "the event " + b.problem
	}
	path := slices.Clone(b.trail)
	slices.Reverse(path)
	return strings.Join(path, ".") + " " + b.problem
}

func (w *writer) refuse(problem string) outcome {
	w.breach.trail = w.breach.trail[:0]
	w.breach.problem = problem
	w.breach.unmet = nil
	return refused
}

func (w *writer) refuseUnmet(r *record, present fieldSet) outcome {
	w.refuse("")
	w.breach.unmet = r
	w.breach.present = present
	return refused
}

// within adds the name of the enclosing attribute to the path of the breach.
func (w *writer) within(name string) { w.breach.trail = append(w.breach.trail, name) }

// appendMember appends an attribute with its comma and key.
func (w *writer) appendMember(json []byte, f *field, v value.Value) ([]byte, outcome) {
	if v.IsNull() {
		return json, absent
	}
	start, used, replaced := len(json), w.used, len(w.replaced)
	json = f.label.Append(json)
	var result outcome
	switch {
	case f.profile&w.banned != 0:
		result = w.refuse("belongs to a profile whose required attribute is missing")
	case f.role == profileList:
		result = w.noteProfiles(v)
	case f.List:
		json, result = w.appendList(json, f, v)
	default:
		json, result = w.appendElement(json, f, v)
	}
	if result == written {
		w.used |= f.profile
		w.replacedWithin(replaced, f.Name)
		return json, written
	}
	if result == refused {
		w.used = used
		w.within(f.Name)
	}
	return json[:start], result
}

// noteProfiles takes the profiles that the event names as used. They are written with the others.
func (w *writer) noteProfiles(list value.Value) outcome {
	if w.converts && list.Kind() == value.KindString {
		list = w.c.List(list)
	}
	if list.Kind() != value.KindList {
		return w.refuse("must be a list")
	}
	for element := range list.Elements() {
		name, _ := w.c.Text(element)
		profile := profileOf(name) &^ w.banned
		if profile == 0 {
			return w.refuse("names an unknown profile")
		}
		w.used |= profile
	}
	return absent
}

func (w *writer) appendList(json []byte, f *field, list value.Value) ([]byte, outcome) {
	if list.Kind() != value.KindList {
		if !w.converts {
			return json, w.refuse("must be a list")
		}
		json, result := w.appendElement(append(json, '['), f, list)
		return append(json, ']'), result
	}
	json = append(json, '[')
	for element := range list.Elements() {
		end := len(json)
		var result outcome
		json, result = w.appendElement(lex.Separate(json), f, element)
		if result == refused {
			return json, refused
		}
		if result == absent {
			json = json[:end]
		}
	}
	return append(json, ']'), written
}

func (w *writer) appendElement(json []byte, f *field, v value.Value) ([]byte, outcome) {
	if f.object == nil {
		return w.appendScalar(json, f, v)
	}
	if v.IsNull() {
		return json, w.refuse("has null in its list")
	}
	if v.Kind() != value.KindRecord {
		return json, w.refuse("must be a record")
	}
	start := len(json)
	object := f.object()
	json, present, result := w.appendMembers(json, object, v)
	if result == refused {
		return json, refused
	}
	if !object.isMet(present) {
		return json, w.refuseUnmet(object, present)
	}
	return closeRecord(json, start), written
}

// closeRecord makes a record of the members from start on, each of which has a comma in front.
func closeRecord(json []byte, start int) []byte {
	if len(json) == start {
		return append(json, "{}"...)
	}
	json[start] = '{'
	return append(json, '}')
}

// longestName bounds how much of an unknown key a dead letter's reason shows.
const longestName = 64

// appendMembers appends a record's attributes, but for those that the step writes itself.
func (w *writer) appendMembers(json []byte, r *record, from value.Value) ([]byte, fieldSet, outcome) {
	var present fieldSet
	for quoted, encoded := range lex.Members(w.c.Encode(from)) {
		name, v := lex.KeyText(quoted), value.JSON(encoded)
		f := r.fields[name]
		if v.IsNull() || f != nil && w.skips(f, v, from) {
			continue
		}
		if f == nil {
			w.refuse("is no attribute of " + r.Name)
			w.within(strings.ToValidUTF8(name[:min(len(name), longestName)], ""))
			return json, 0, refused
		}
		var result outcome
		json, result = w.appendMember(json, f, v)
		if result == refused {
			return json, 0, refused
		}
		if result == absent {
			continue
		}
		present |= f.bit
		if f.caption == nil {
			continue
		}
		if !w.member.isOther || w.isBlank(from.Field(f.Sibling)) {
			json = append(json, w.member.captioned...)
		}
		json = append(json, w.member.implied...)
	}
	return json, present, written
}

func (w *writer) isBlank(v value.Value) bool { return v.IsNull() || w.converts && w.c.Is(v, "") }

// skips reports whether the step writes an attribute itself, in place of the value v that a record has for it.
func (w *writer) skips(f *field, v, record value.Value) bool {
	if f.captionOf == nil || f.role == derived {
		w.isLossy = w.isLossy || f.role == derived
		return f.role == derived || f.role == deferred
	}
	id, hasID := w.integerOf(f.captionOf, record.Field(f.captionOf.Name))
	if !hasID || id == otherID {
		return false
	}
	m := f.captionOf.memberOf(id)
	if m == nil || !w.c.Is(v, m.caption) {
		w.isLossy = true
		w.noteReplaced(f.Name, v)
	}
	return true
}
