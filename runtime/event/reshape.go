package event

import (
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Merge copies a record's fields into e. Those that e has keep their place.
func (w *Workspace) Merge(e *Event, record value.Value) {
	if record.Kind() != value.KindRecord {
		w.Mistyped("merge", record, "a record")
		return
	}
	limit := max(w.Limits.EventSize, len(e.JSON))
	w.merge(e, w.Encode(record))
	if len(e.JSON) > limit {
		w.Fail(tooLarge)
	}
}

func (w *Workspace) merge(e *Event, members string) {
	searched, sought := e.JSON, members
	if hasFewMembers(e.JSON) {
		searched, sought = sought, searched
	}
	if surelyDisjoint(searched, sought) {
		w.extend(e, members)
		return
	}
	// A small map lives on the stack.
	incoming := map[string]string{}
	for key, member := range lex.Members(members) {
		incoming[lex.KeyText(key)] = member
	}
	buffer := w.Buffer()
	json := append(*buffer, '{')
	for key, member := range lex.Members(e.JSON) {
		if newer, found := incoming[lex.KeyText(key)]; found {
			member = newer
			delete(incoming, lex.KeyText(key))
		}
		json = append(lex.AppendKey(json, key), member...)
	}
	for key, member := range lex.Members(members) {
		if _, isNew := incoming[lex.KeyText(key)]; isNew {
			json = append(lex.AppendKey(json, key), member...)
		}
	}
	*buffer = append(json, '}')
	w.Adopt(e, value.Finish(buffer))
}

// extend adds the members of a record, none of whose keys the event has.
func (w *Workspace) extend(e *Event, record string) {
	if record == "{}" {
		return
	}
	buffer, before := w.Buffer(), e.Spans
	*buffer = slices.Grow(*buffer, len(e.JSON)+len(record))
	*buffer = lex.Separate(append(*buffer, e.JSON[:len(e.JSON)-1]...))
	// The record is appended whole, with its opening brace over the separator, so that Locate can search it in place.
	// Then the separator is put back.
	start := len(*buffer) - 1
	separator := (*buffer)[start]
	*buffer = append((*buffer)[:start], record...)
	w.newSpans(e)
	copy(e.Spans, before)
	if len(e.Spans) > 0 {
		w.Table.Root.Locate(lex.View(*buffer), start, e.Spans)
	}
	(*buffer)[start] = separator
	e.JSON = value.Finish(buffer)
	e.ownJSON = true
}

// AddTag sets source_type to tag, a string, in an event that has none. field is the scan.Field for source_type.
func (w *Workspace) AddTag(e *Event, field scan.Field, tag value.Value) {
	const key = `"` + tagKey + `":`
	text, before := w.Encode(tag), e.Spans
	buffer := w.Buffer()
	json := slices.Grow(*buffer, len(e.JSON)+len(key)+len(text)+len("}"))
	json = append(json, e.JSON[:len(e.JSON)-1]...)
	json = append(lex.Separate(json), key...)
	w.newSpans(e)
	copy(e.Spans, before)
	e.Spans[field] = scan.Span{Start: uint32(len(json)), End: uint32(len(json) + len(text))}
	json = append(json, text...)
	*buffer = append(json, '}')
	e.JSON = lex.View(*buffer)
	e.ownJSON = true
}

// hasFewMembers is true of an event that only wraps a message. It is then quicker to seek the event's keys in the
// merged record than the other way round.
func hasFewMembers(object string) bool {
	const few = 4
	count := 0
	for range lex.Members(object) {
		count++
		if count > few {
			return false
		}
	}
	return true
}

// surelyDisjoint reports true only if two objects share no key. It searches the text of one for each key of the other,
// which for a few keys is quicker than going through its members. False means only that it cannot tell.
func surelyDisjoint(searched, sought string) bool {
	const mostSearches = 12
	searches := 0
	for key := range lex.Members(sought) {
		searches++
		// Quotes are too common for the search to start with one.
		if searches > mostSearches || strings.ContainsAny(key, `\/`) || strings.Contains(searched, key[1:]) {
			return false
		}
	}
	return !lex.HasCodeEscape(searched)
}

// Unroller turns an event into one after another, each with one element in place of a list.
type Unroller struct {
	w     *Workspace
	draft *Draft
	event *Event
	// rest is the event that each element is put into.
	rest Event
	// list is the JSON of the list, and next is where its next element starts. With no list, next counts the calls of Next.
	list string
	next int
	// mark is where the Workspace goes back to before each element.
	mark Mark
}

// listSlot is the only Slot of an Unroller's Draft.
const listSlot Slot = 0

// NewUnroller returns an Unroller of the list at a path.
func (w *Workspace) NewUnroller(path scan.Path) *Unroller {
	return &Unroller{w: w, draft: w.NewUnlimitedDraft([]scan.Path{path})}
}

// Begin starts on an event. If its list is empty or absent, Next gives the event once, unchanged.
func (u *Unroller) Begin(e *Event) {
	u.event = e
	u.next = 0
	u.draft.Begin(e)
	list := u.draft.Get(listSlot)
	if !list.Index(0).Exists() {
		return
	}
	u.list = u.w.Encode(list)
	u.next = 1
	if u.draft.slots[listSlot].node == nil {
		// Without a span, each element's search would go through the whole list.
		u.draft.Put(listSlot, value.Int(0))
		u.draft.Write()
	}
	u.rest = *e
	u.mark = u.w.Mark()
}

// Next puts the next element into the event, or reports that there is none.
func (u *Unroller) Next() bool {
	if u.list == "" {
		u.next++
		return u.next == 1
	}
	if u.next == len(u.list) {
		u.list = ""
		u.rest = Event{}
		return false
	}
	end := lex.ValueEnd(u.list, u.next)
	u.w.Release(u.mark)
	*u.event = u.rest
	u.draft.Begin(u.event)
	u.draft.Put(listSlot, value.JSON(u.list[u.next:end]))
	u.draft.Write()
	u.next = end + 1
	return true
}
