// Package catalog is the schema as Go values, for the loader and the reference. It reads the schema's
// syntax and evaluates nothing, which keeps a check fast.
package catalog

import (
	"sync"

	"github.com/pipec-dev/pipec/compiler/model"
)

// Form is a kind of value that the loader knows by name. The schema marks it with @form.
type Form string

// The forms.
const (
	Env      Form = "env"
	Secret   Form = "secret"
	Setting  Form = "setting"
	Private  Form = "private"
	Duration Form = "duration"
	Size     Form = "size"
	Expr     Form = "expr"
	Template Form = "template"
	Path     Form = "path"
	Regex    Form = "regex"
	Value    Form = "value"
	Format   Form = "format"
	Source   Form = "source"
	Sink     Form = "sink"
	Steps    Form = "steps"
	Token    Form = "token"
	Joining  Form = "joining"
	// Section is a struct whose keys the loader looks at later.
	Section Form = "section"
)

// Type is what a key takes.
type Type struct {
	// Name is the name of the schema's definition, without the #, and Doc is that definition's comment.
	Name, Doc string
	Form      Form
	Kinds     model.Kinds
	// Enum and the operands of Bounds are JSON text.
	Enum   []string
	Bounds []model.Bound

	Element  *Type
	NonEmpty bool
	// Lone says that one element may stand in place of the list.
	Lone bool

	Keys []*Key
	// Rest is the type of a map's values. PathKeys says that its keys are paths of event fields.
	Rest     *Type
	PathKeys bool
}

// Key is a field of a struct.
type Key struct {
	Name, Doc string
	Type      *Type
	Required  bool
	// Default is CUE text, or empty.
	Default string
	// Attributes has the body of each attribute, by name.
	Attributes map[string]string
}

// Key gives the key of this name, or nil.
func (t *Type) Key(name string) *Key {
	for _, key := range t.Keys {
		if key.Name == name {
			return key
		}
	}
	return nil
}

// KeyNames gives the names of Keys.
func (t *Type) KeyNames() []string {
	names := make([]string, len(t.Keys))
	for i, key := range t.Keys {
		names[i] = key.Name
	}
	return names
}

// Has reports whether the key has an attribute.
func (k *Key) Has(attribute string) bool {
	_, found := k.Attributes[attribute]
	return found
}

// Shape converts the type to the shape of an event, for a format's events and a driver's fields.
func (t *Type) Shape() *model.Shape {
	if t == nil {
		return nil
	}
	shape := &model.Shape{Kinds: t.Kinds, Enum: t.Enum, Bounds: t.Bounds, Element: t.Element.Shape(), Rest: t.Rest.Shape()}
	for _, key := range t.Keys {
		shape.Fields = append(shape.Fields, model.ShapeField{Name: key.Name, Optional: !key.Required, Shape: key.Type.Shape()})
	}
	return shape
}

// Definition gives the type that the schema defines as #name. #Sources, #Sinks, #Fields, #Formats and #Operators
// have one key for each driver, format or step.
func Definition(name string) *Type { return definitions()["#"+name] }

var definitions = sync.OnceValue(readSchema)
