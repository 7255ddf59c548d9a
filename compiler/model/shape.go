package model

import "github.com/pipec-dev/pipec/compiler/diag"

// Kinds is a set of JSON kinds.
type Kinds uint8

// The kinds. A number is an Int when its value is whole, however it is spelled.
const (
	Null Kinds = 1 << iota
	Bool
	Int
	Float
	String
	List
	Record

	Number = Int | Float
	Any    = Null | Bool | Number | String | List | Record
)

// Widened adds Int to Float, since JSON does not tell 2 from 2.0.
func (k Kinds) Widened() Kinds {
	if k&Float != 0 {
		return k | Int
	}
	return k
}

// Shape is a declared type: an #event, or a driver's or a format's fields. A value fits if it keeps to
// every part. A null is tested against Kinds alone.
type Shape struct {
	Pos   diag.Pos
	Kinds Kinds
	// Ref, if set, is a named type that any value but null must fit. The shape has only Pos and Kinds besides.
	// All uses of a name share one Shape, and a type can contain itself only through a Ref.
	Ref *Shape
	// Name is set in a shape that a Ref points at.
	Name string

	// Enum, when not empty, lists the only scalars that fit, as JSON text in written order.
	Enum    []string
	Ordered bool
	// Bounds are further constraints on a scalar, such as >=0.
	Bounds []Bound
	// Sizes bound the number of a string's characters, a list's elements or a record's fields.
	Sizes []Bound
	Forms []Form

	// Leading has the shapes of a list's first elements, and Element that of the others; nil allows anything.
	Leading []*Shape
	Element *Shape

	Fields []ShapeField
	// Rest is the shape of a record's undeclared fields; nil means that the record is closed.
	Rest *Shape
	// Patterns constrain the undeclared fields that they match.
	Patterns []ShapePattern
	// Proved names declared fields that need no test, and so are not in Fields.
	Proved     []string
	Conditions []ShapeCondition

	// Choices has groups of shapes. The value must fit at least one shape of each group.
	Choices [][]*Shape
}

// ShapeField is a declared field. An optional one may be absent or null. Any other must be present.
type ShapeField struct {
	Name     string
	Optional bool
	Shape    *Shape
	// Instead names other fields, any of which would satisfy the requirement too. Only messages use it.
	Instead []string
}

// ShapePattern gives the shape of the fields whose names fit Key.
type ShapePattern struct {
	Key, Shape *Shape
}

// ShapeCondition is an `if` in a record. A record that fits If must fit Then.
type ShapeCondition struct {
	If, Then *Shape
}

// Bound is a CUE bound: Op is one of < <= > >= != =~ !~, and Operand is JSON text.
type Bound struct {
	Op, Operand string
}

// Form is a CUE validator without arguments, by its name in CUE.
type Form string

// The forms.
const (
	FormIP     Form = "net.IP"
	FormIPv4   Form = "net.IPv4"
	FormIPv6   Form = "net.IPv6"
	FormCIDR   Form = "net.IPCIDR"
	FormTime   Form = "time.Time"
	FormUnique Form = "list.UniqueItems"
)

// Resolved gives the named type that the shape refers to, or the shape itself if it has no Ref.
func (s *Shape) Resolved() *Shape {
	if s == nil || s.Ref == nil {
		return s
	}
	resolved := *s.Ref.Resolved()
	resolved.Pos = s.Pos
	resolved.Name = ""
	resolved.Kinds |= s.Kinds & Null
	return &resolved
}

// OnlyKinds reports whether every value of the shape's kinds fits it.
func (s *Shape) OnlyKinds() bool {
	parts := len(s.Enum) + len(s.Bounds) + len(s.Sizes) + len(s.Forms) + len(s.Leading) +
		len(s.Fields) + len(s.Patterns) + len(s.Conditions) + len(s.Choices)
	return parts == 0 && s.Ref == nil && s.Element.IsAny() && s.Rest.IsAny()
}

// IsAny reports whether every value fits the shape, which may be nil.
func (s *Shape) IsAny() bool { return s == nil || s.Kinds == Any && s.OnlyKinds() }
