// Package column describes the checked type of a sink's events, for a destination that has a schema.
//
// A Column is what the checker expects. Some of its types are only assumed, such as those that a format gives its
// fields, so an encoder must test each value, and keep one that does not fit.
package column

// Kind is the type of a Column's values.
type Kind uint8

// The kinds.
const (
	// Mixed is for values of several kinds, and for a record of which no field is known.
	Mixed Kind = iota
	Text
	Int
	// Float is for any number.
	Float
	Bool
	// Time is text in RFC 3339.
	Time
	Record
	List
)

// Rest names the column for all that has no other.
const Rest = "_rest"

// Column is an event, one of its fields, or the elements of a list.
type Column struct {
	// Name is empty for an event and for an element.
	Name string
	Kind Kind
	// IsOptional says that the value may be null or absent.
	IsOptional bool
	// Fields are a Record's, sorted by name. IsOpen says that it may have others.
	Fields []Column
	IsOpen bool
	// Element describes the elements, if the column is a List.
	Element *Column
}
