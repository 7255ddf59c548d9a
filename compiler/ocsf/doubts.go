package ocsf

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
	step "github.com/pipec-dev/pipec/runtime/step/ocsf"
)

// This file finds attributes that have the right type, but are deprecated, contradict the class, or can never be written.

// otherID is the value Other of an OCSF enum. Only with it may the caption be any text.
const otherID = "99"

// ClassOf gives the class with a class_uid, or nil.
func ClassOf(uid string) *Record {
	for _, class := range Load().Classes {
		if strconv.FormatInt(class.UID, 10) == uid {
			return class
		}
	}
	return nil
}

// ClassesOf gives the classes that the type of a class_uid lists.
func ClassesOf(uid *types.Type) (classes []*Record) {
	for value := range uid.Values() {
		class := ClassOf(value)
		if class != nil {
			classes = append(classes, class)
		}
	}
	return classes
}

// Claims gives the attributes that the step derives itself, but that the incoming events may already have.
func Claims(event *types.Type) (paths []model.Path) {
	for _, name := range step.Derived {
		path := model.PathOfKeys(strings.Split(name, "."))
		field := event.Get(path)
		// If an earlier ocsf step has set type_uid and type_name, this one derives them anew from activity_id.
		isRenewed := event.MovedTag && strings.HasPrefix(name, "type_")
		if !isRenewed && (!isNull(field) || field.Assumed) {
			paths = append(paths, path)
		}
	}
	return paths
}

// MayBreak reports whether giving a top-level attribute a value, which may be null, can make a valid event invalid.
func MayBreak(class *Record, name string, value *types.Type) bool {
	a := class.Attribute(name)
	if a == nil {
		return !isNull(value)
	}
	isNeeded := a.Requirement == "required" || slices.Contains(class.AtLeastOne, name) || slices.Contains(class.JustOne, name)
	if isNull(value) {
		return isNeeded
	}
	isCaption := slices.ContainsFunc(class.Attributes, func(id *Attribute) bool { return id.Enum != nil && id.Sibling == name })
	return isNeeded && value.MayBeNull() || isCaption || a.Profiles != nil || !isProved(value, a)
}

// identity reports a class_uid, category_uid or type_uid whose possible values all belong to other classes.
func (c *comparison) identity(event *types.Type, class *Record) {
	for _, name := range classIDs {
		given := event.Field(name)
		allowed := outline{}.element(types.Any, class.Attribute(name))
		if !isNull(given) && given.IsListed() && !given.Only(types.Scalar).Overlaps(allowed) {
			c.add(diag.TypeMismatch, inside(nil, name), "leave it to the step, which sets it, or name the class that the events have",
				"%s is %s here, which contradicts the OCSF class %s", name, given.Brief(), class.Name)
		}
	}
}

func (c *comparison) deprecation(t *types.Type, a *Attribute, path model.Path) {
	object := Load().Objects[a.Object]
	var what string
	switch {
	case t.Assumed:
		return
	case a.Deprecated:
		what = "the attribute " + types.PathText(path)
	case object != nil && object.Deprecated:
		what = "the object " + object.Name + ", the type of " + types.PathText(path)
	default:
		return
	}
	c.add(diag.Schema, path, "https://schema.ocsf.io/"+Version+" says what to use instead", "OCSF %s deprecates %s", Version, what)
	c.mistakes[len(c.mistakes)-1].IsWarning = true
}

// caption reports a map that gives an enum's caption, such as severity, a constant which fits no value that it gives
// the enum's id.
func (c *comparison) caption(record *types.Type, r *Record, id *Attribute, parent model.Path) {
	if !c.converts || id.Enum == nil || id.List || !record.Knows(id.Sibling) || r.Attribute(id.Sibling) == nil {
		return
	}
	ids, caption := record.Field(id.Name), record.Field(id.Sibling)
	if ids.Kinds != model.Int || !ids.IsListed() || caption.Kinds != model.String || !caption.IsListed() {
		return
	}
	isWritten := slices.ContainsFunc(id.Enum, func(m Member) bool {
		return ids.Allows(m.Value) && (m.Value == otherID || caption.Allows(types.Quote(m.Caption)))
	})
	if !isWritten {
		c.add(diag.TypeMismatch, inside(parent, id.Sibling), "remove it, since the step sets it from "+id.Name+", or make that 99\n"+enumHelp(id),
			"%s is %s, which contradicts %s", types.PathText(inside(parent, id.Sibling)), caption.Brief(), id.Name)
	}
}

// profileNames reports a constant in metadata.profiles that names no profile.
func (c *comparison) profileNames(given *types.Type) {
	if given.May(model.List) {
		given = given.Element()
	}
	known := step.Profiles()
	for value := range given.Values() {
		name, isText := types.Unquote(value)
		if isText && !slices.Contains(known, name) {
			c.add(diag.TypeMismatch, inside(inside(nil, "metadata"), "profiles"), "the profiles are "+strings.Join(known, ", "),
				"OCSF %s has no profile %s", Version, value)
		}
	}
}
