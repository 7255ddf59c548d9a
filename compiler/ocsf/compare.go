package ocsf

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
	step "github.com/pipec-dev/pipec/runtime/step/ocsf"
)

// Mistake is a way in which events cannot fit their class.
type Mistake struct {
	Code diag.Code
	// Path leads to the attribute, or to the object that lacks one.
	Path          model.Path
	Message, Help string
	// Meant is the right name of a misspelt attribute, if that is sure.
	Meant string
	// IsWarning says that the events fit all the same.
	IsWarning bool
}

// Compare gives the ways in which events of a type cannot fit a class. converts is true for a step with a map, which
// converts values such as the text "443" to the attribute's type.
func Compare(event *types.Type, class *Record, converts bool) []Mistake {
	c := comparison{converts: converts, profiles: map[string]model.Path{}}
	c.record(event, class, nil)
	c.profileNames(event.Field("metadata").Field("profiles"))
	if !converts {
		c.identity(event, class)
	}
	for _, a := range class.Attributes {
		if a.Requirement != "required" || a.Required() || !lacks(event, a.Name) {
			continue
		}
		user := c.profiles[a.Profiles[0]]
		if user != nil {
			c.add(diag.Schema, user, "give "+a.Name+" too, or leave this attribute out",
				"%s belongs to the profile %s, which needs the attribute %s", types.PathText(user), a.Profiles[0], a.Name)
		}
	}
	return c.mistakes
}

type comparison struct {
	converts bool
	mistakes []Mistake
	// profiles has an attribute of each profile that is in use.
	profiles map[string]model.Path
}

func (c *comparison) add(code diag.Code, path model.Path, help, format string, args ...any) {
	c.mistakes = append(c.mistakes, Mistake{Code: code, Path: path, Message: fmt.Sprintf(format, args...), Help: help})
}

func inside(path model.Path, key string) model.Path {
	return append(slices.Clip(path), model.Segment{Key: key})
}

// isOwn reports whether the step writes or moves a field itself, whatever the event has there.
func isOwn(path model.Path) bool {
	text := strings.Join(path.Keys(), ".")
	return text == "source_type" || slices.Contains(step.Derived, text)
}

func isNull(t *types.Type) bool { return !t.May(model.Any &^ model.Null) }

// lacks reports whether a record surely has no value for a key.
func lacks(record *types.Type, key string) bool {
	field := record.Only(model.Record).Field(key)
	return isNull(field) && !field.Assumed
}

func (c *comparison) record(t *types.Type, r *Record, path model.Path) {
	hasUnknown := false
	for name, field := range t.Fields() {
		a := r.Attribute(name)
		at := inside(path, name)
		switch {
		case isNull(field) || isOwn(at) && (a != nil || !c.converts):
		case a == nil:
			c.unknown(r, at)
			hasUnknown = true
		default:
			c.attribute(field, a, at)
			c.deprecation(field, a, at)
			c.caption(t, r, a, path)
		}
	}
	// A required attribute that seems to be missing is probably the unknown one, misspelt.
	if !hasUnknown {
		c.requirements(t, r, path)
	}
}

func (c *comparison) unknown(r *Record, path model.Path) {
	var names []string
	for _, a := range r.Attributes {
		if !a.Deprecated {
			names = append(names, a.Name)
		}
	}
	name := path[len(path)-1].Key
	help := "its attributes are " + strings.Join(names, ", ")
	if !c.converts {
		help = "move the field into unmapped, or drop it\n" + help
	}
	nearest, isNear := diag.Nearest(name, names)
	if isNear {
		help = fmt.Sprintf("did you mean %q?", nearest)
	}
	c.add(diag.UnknownField, path, help, "%s has no attribute %q", describe(r, path[:len(path)-1]), name)
	if isNear && diag.IsTypo(name, nearest) {
		c.mistakes[len(c.mistakes)-1].Meant = nearest
	}
}

func describe(r *Record, path model.Path) string {
	if len(path) == 0 {
		return "the OCSF class " + r.Name
	}
	return fmt.Sprintf("%s (the OCSF object %s)", types.PathText(path), r.Name)
}

func (c *comparison) requirements(t *types.Type, r *Record, path model.Path) {
	help := "set it in a step before"
	if c.converts {
		help = "add it to the map"
	}
	for _, a := range r.Attributes {
		if a.Required() && lacks(t, a.Name) && !isOwn(inside(path, a.Name)) {
			c.add(diag.Schema, path, strings.TrimSpace(help+"\n"+enumHelp(a)), "%s needs the attribute %s", describe(r, path), a.Name)
		}
	}
	mayHave := func(name string) bool {
		key, _, _ := strings.Cut(name, ".")
		return !lacks(t, key)
	}
	for _, choices := range [][]string{r.AtLeastOne, r.JustOne} {
		if choices != nil && !slices.ContainsFunc(choices, mayHave) {
			c.add(diag.Schema, path, strings.Replace(help, " it ", " one ", 1), "%s needs one of %s", describe(r, path), strings.Join(choices, ", "))
		}
	}
	sure := slices.DeleteFunc(slices.Clone(r.JustOne), func(name string) bool { return t.Field(name).MayBeNull() })
	if len(sure) > 1 && !c.converts {
		c.add(diag.Schema, path, "keep one of them", "%s may have only one of %s", describe(r, path), strings.Join(sure, ", "))
	}
}

func enumHelp(a *Attribute) string {
	if a.Enum == nil {
		return ""
	}
	var values []string
	for _, m := range a.Enum {
		values = append(values, fmt.Sprintf("%s (%s)", m.Value, m.Caption))
	}
	return "the values are " + strings.Join(values, ", ")
}

func (c *comparison) attribute(t *types.Type, a *Attribute, path model.Path) {
	if a.Profiles != nil && c.profiles[a.Profiles[0]] == nil {
		c.profiles[a.Profiles[0]] = path
	}
	switch {
	case t == types.Unknown:
	case !a.List:
		c.element(t, a, path)
	case t.Kinds&^model.Null == model.List:
		c.element(t.Element(), a, path)
	case t.May(model.List):
	case c.converts:
		c.element(t, a, path)
	default:
		c.add(diag.TypeMismatch, path, "put the value in brackets: [x]", "%s must be a list, but it is %s", types.PathText(path), types.Describe(t.Kinds))
	}
}

func (c *comparison) element(t *types.Type, a *Attribute, path model.Path) {
	kinds := kindsOf(a)
	accepted := kinds
	if c.converts && kinds&^types.Scalar == 0 {
		accepted = kinds | model.String
	}
	if c.converts && kinds == model.String {
		accepted = types.Scalar
	}
	if t.Excludes(accepted) {
		c.add(diag.TypeMismatch, path, conversionHelp(a, t), "%s must be %s, but it is %s", types.PathText(path), types.Describe(kinds), types.Describe(t.Kinds))
		return
	}
	object := objectOf(a)
	if object != nil && t.May(model.Record) {
		c.record(t.Only(model.Record), object, path)
	} else if t.IsListed() {
		c.values(t, a, path)
	}
}

func conversionHelp(a *Attribute, t *types.Type) string {
	switch {
	case objectOf(a) != nil:
		return fmt.Sprintf("give its attributes, such as %s.%s", a.Name, sampleOf(objectOf(a)))
	case t.May(model.List | model.Record):
		return "take one part of it, or make text of it with to_json"
	case a.Type == "timestamp_t":
		return "a timestamp is in milliseconds since 1970; a map converts a time to that"
	}
	return "convert it, or use the step's map, which converts what it can"
}

func sampleOf(object *Record) string {
	if object.Attribute("name") != nil {
		return "name"
	}
	return object.Attributes[0].Name
}

// values reports the constants that do not fit an attribute: any one for an enum, and otherwise only if none of them
// fits.
func (c *comparison) values(t *types.Type, a *Attribute, path model.Path) {
	all := slices.Collect(t.Values())
	unfit := slices.DeleteFunc(slices.Clone(all), func(json string) bool { return step.Holds(a, json, c.converts) })
	switch {
	case len(unfit) == 0:
	case a.Enum != nil:
		c.add(diag.TypeMismatch, path, enumHelp(a), "%s cannot be %s", types.PathText(path), unfit[0])
	case len(unfit) == len(all):
		c.add(diag.TypeMismatch, path, "its OCSF type is "+a.Type, "%s cannot be %s", types.PathText(path), unfit[0])
	}
}

// objectOf gives the object of an attribute, or nil if it has none or may hold any record.
func objectOf(a *Attribute) *Record {
	object := Load().Objects[a.Object]
	if object == nil || object.Open() {
		return nil
	}
	return object
}

var kindsByBase = map[string]model.Kinds{
	"": model.Record, "string_t": model.String, "integer_t": model.Int, "long_t": model.Int, "float_t": model.Number,
	"boolean_t": model.Bool, "json_t": model.Any &^ model.Null,
}

// kindsOf gives the kinds that an attribute's value may have. For a list, it gives the kinds of the elements.
func kindsOf(a *Attribute) model.Kinds { return kindsByBase[Load().Types[a.Type].Base] }
