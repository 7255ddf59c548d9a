package ocsf

import (
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// This file writes the attribute unmapped, which comes last in an event, and has the source type last in itself.

const tagLabel = `"source_type":`

// appendUnmapped appends the attribute unmapped, unless it would be empty. tag is the source type, or absent.
func (m *Mapper) appendUnmapped(json []byte, l *layout, tag value.Value) ([]byte, outcome) {
	start := len(json)
	json = append(json, `,"unmapped":`...)
	opening := len(json)
	if m.converts {
		json = m.draft.AppendWithout(json, m.taken)
		if m.plan.HasUnmapped {
			json = m.liftEarlierUnmapped(json, opening, tag)
		}
	} else {
		own := value.JSON("{}")
		if l.unmapped != nil {
			v, _ := m.valueOf(l.unmapped)
			own = v.Or(own)
		}
		if own.Kind() != value.KindRecord {
			m.refuse("must be a record")
			m.within("unmapped")
			return json, refused
		}
		json = m.appendOwnUnmapped(json, own, tag.Exists())
	}
	if tag.Exists() {
		json = append(lex.Separate(json[:len(json)-len("}")]), tagLabel...)
		json = append(tag.AppendJSON(json), '}')
	}
	if len(json)-opening == len("{}") {
		return json[:start], written
	}
	return json, written
}

// liftEarlierUnmapped rewrites the record at json[opening:], which has the fields that the map has not taken. If one of
// those is the unmapped of an earlier step, its members move up into the record, so that `unmapped.pw` is the same field
// behind any number of maps. A member whose key is in use there stays in unmapped.unmapped, so no value is lost.
func (m *Mapper) liftEarlierUnmapped(json []byte, opening int, tag value.Value) []byte {
	buffer := m.c.Buffer()
	*buffer = append(*buffer, json[opening:]...)
	untaken := lex.View(*buffer)
	earlier := lex.Member(untaken, "unmapped")
	if value.JSON(earlier).Kind() != value.KindRecord {
		return json
	}
	json = append(json[:opening], '{')
	for quoted, member := range lex.Members(untaken) {
		if lex.KeyText(quoted) != "unmapped" {
			json = append(lex.AppendKey(json, quoted), member...)
		}
	}
	clashing := m.c.NewRecord()
	for quoted, member := range lex.Members(earlier) {
		key := lex.KeyText(quoted)
		isTag := key == "source_type" && tag.Exists()
		switch {
		case isTag && m.c.Equal(value.JSON(member), tag): // the caller writes it
		case isTag || lex.Member(untaken, key) != "":
			clashing.Put(key, value.JSON(member))
		default:
			json = append(lex.AppendKey(json, quoted), member...)
		}
	}
	nested := clashing.Done()
	if nested.Count() > 0 {
		json = nested.AppendJSON(lex.AppendKey(json, `"unmapped"`))
	}
	return append(json, '}')
}

// appendOwnUnmapped appends the event's own unmapped, with the replacements after any that it has. hasTag leaves out its
// source_type, since the routed one wins.
func (m *Mapper) appendOwnUnmapped(json []byte, own value.Value, hasTag bool) []byte {
	json = append(json, '{')
	for quoted, encoded := range lex.Members(m.c.Encode(own)) {
		key := lex.KeyText(quoted)
		if key == "source_type" && hasTag || key == replacedKey && len(m.replaced) > 0 {
			continue
		}
		json = append(lex.Separate(json), quoted...)
		json = append(append(json, ':'), encoded...)
	}
	if len(m.replaced) > 0 {
		json = m.appendReplaced(lex.Separate(json), own.Field(replacedKey))
	}
	return append(json, '}')
}

func (m *Mapper) appendReplaced(json []byte, earlier value.Value) []byte {
	json = append(json, `"`+replacedKey+`":[`...)
	if earlier.Kind() == value.KindList {
		for element := range earlier.Elements() {
			json = element.AppendJSON(lex.Separate(json))
		}
	} else if earlier.Exists() {
		json = earlier.AppendJSON(json)
	}
	for _, each := range m.replaced {
		json = append(lex.Separate(json), `{"name":`...)
		json = lex.AppendQuoted(json, each.path)
		json = append(json, `,"value":`...)
		json = append(each.old.AppendJSON(json), '}')
	}
	return append(json, ']')
}
