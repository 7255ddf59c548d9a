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

// Shape is a declared type: an #event, or a driver's or a format's fields.
type Shape struct {
	Pos   diag.Pos
	Kinds Kinds
	// Enum, when not empty, lists the only scalars that fit, as JSON text in written order.
	Enum    []string
	Ordered bool
	// Bounds are further constraints on a scalar, such as >=0.
	Bounds []Bound
	// Element is the shape of a list's elements; nil allows anything.
	Element *Shape
	Fields  []ShapeField
	// Rest is the shape of a record's undeclared fields; nil means that the record is closed.
	Rest *Shape
}

// ShapeField is a declared field. An optional one may be absent or null.
type ShapeField struct {
	Name     string
	Optional bool
	Shape    *Shape
}

// Bound is a CUE bound: Op is one of < <= > >= != =~ !~, and Operand is JSON text.
type Bound struct {
	Op, Operand string
}
