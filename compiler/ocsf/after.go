package ocsf

import (
	"slices"
	"strconv"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
	step "github.com/pipec-dev/pipec/runtime/step/ocsf"
)

// After gives the type of the events that leave an ocsf step. given is the type of the step's map or, if it has none,
// of its incoming events; Compare must have found no mistake in it. cause explains, for diagnostics, why any other
// field is missing.
func After(s *model.OCSF, given *types.Type, cause *types.Cause) *types.Type {
	o := outline{cause}
	class := Load().Classes[s.Class.Value]
	after := o.event(given, class)
	if !s.OrBaseEvent {
		return after
	}
	kept := types.Closed(cause).With("activity_id", types.Constant("0"))
	for name, field := range given.Fields() {
		if step.Survives(class, name) {
			kept = kept.With(name, field)
		}
	}
	return types.Union(after, o.event(kept, Load().Classes["base_event"]))
}

// classIDs are the attributes that say which class an event has. The step sets them.
var classIDs = []string{"class_uid", "category_uid", "type_uid"}

// outline makes the types of OCSF records.
type outline struct{ cause *types.Cause }

func (o outline) event(given *types.Type, class *Record) *types.Type {
	text := types.Of(model.String)
	event := o.record(given, class)
	if !given.IsClosed() {
		// An open event may have any other attribute of the class, so all of those get their types.
		event = o.record(withAll(given, class), class)
	}
	for _, name := range classIDs {
		a := class.Attribute(name)
		event = event.With(name, o.element(types.Any, a)).With(a.Sibling, text)
	}
	metadata := event.Field("metadata").With("version", text).With("profiles", types.ListOf(text).OrNull())
	return event.With("metadata", metadata).With("unmapped", types.OpenRecord.OrNull()).With("source_type", types.Missing(o.cause))
}

// withAll gives a closed record with each attribute that an open one may have.
func withAll(given *types.Type, r *Record) *types.Type {
	all := types.Closed(&types.Cause{})
	for _, a := range r.Attributes {
		if given.Knows(a.Name) {
			all = all.With(a.Name, given.Field(a.Name))
		} else if !lacks(given, a.Name) {
			all = all.With(a.Name, types.Any)
		}
	}
	return all
}

func (o outline) record(given *types.Type, r *Record) *types.Type {
	record := types.OpenRecord
	if given.IsClosed() {
		record = types.Closed(o.cause)
	}
	for name, field := range given.Fields() {
		a := r.Attribute(name)
		if a == nil || isNull(field) && !field.Assumed {
			continue
		}
		t := o.attribute(field, a)
		caption := types.Of(model.String)
		if !a.Required() {
			t = t.OrNull()
			caption = caption.OrNull()
		}
		record = record.With(name, t)
		if a.Enum != nil && !a.List && r.Attribute(a.Sibling) != nil {
			record = record.With(a.Sibling, caption)
		}
	}
	return record
}

func (o outline) attribute(given *types.Type, a *Attribute) *types.Type {
	switch {
	case !a.List:
		return o.element(given, a)
	case given.Kinds&^model.Null == model.List:
		return types.ListOf(o.element(given.Element(), a))
	case given.May(model.List):
		return types.ListOf(o.element(types.Any, a))
	}
	return types.ListOf(o.element(given, a))
}

func (o outline) element(given *types.Type, a *Attribute) *types.Type {
	switch {
	case objectOf(a) != nil:
		return o.record(given.Only(model.Record), objectOf(a))
	case a.Enum == nil:
		return types.Of(kindsOf(a))
	}
	var values []string
	for _, m := range a.Enum {
		_, err := strconv.Atoi(m.Value)
		if err == nil {
			values = append(values, m.Value)
		} else {
			values = append(values, types.Quote(m.Value))
		}
	}
	return types.Enum(values...)
}

// Known gives all the attributes that events of a type can have, or nil if the type does not say.
func Known(event *types.Type, class *Record) []model.KnownAttribute {
	if !event.IsClosed() {
		return nil
	}
	return appendKnown(nil, event, class, nil)
}

func appendKnown(known []model.KnownAttribute, t *types.Type, r *Record, parent model.Path) []model.KnownAttribute {
	for name, field := range t.Fields() {
		a := r.Attribute(name)
		path := inside(parent, name)
		if a == nil || isOwn(path) {
			continue
		}
		if objectOf(a) != nil && !a.List && field.Kinds&^model.Null == model.Record && field.IsClosed() && field.Names() != nil {
			known = appendKnown(known, t.Field(name), objectOf(a), path)
			continue
		}
		attribute := model.KnownAttribute{Path: path, IsProved: isProved(field, a)}
		values := slices.Collect(field.Values())
		isAlwaysThere := !field.MayBeNull() && !t.MayBeNull()
		if isAlwaysThere && field.IsListed() && len(values) == 1 {
			attribute.Constant = values[0]
		}
		known = append(known, attribute)
	}
	return known
}

// isProved reports whether every value of a type but null fits an attribute as it is.
func isProved(t *types.Type, a *Attribute) bool {
	limits := Load().Types[a.Type]
	isLimited := a.Enum != nil || limits.Regex != "" || limits.MaxLen > 0 || limits.Range != nil || limits.Base == "float_t"
	return !t.Assumed && !a.List && a.Object == "" && !isLimited && t.Kinds&^model.Null&^kindsOf(a) == 0
}
