package model

// Let defines locals. Each binding sees those before it.
type Let struct {
	At
	Bindings []*Binding
}

// Binding gives a local its value.
type Binding struct {
	// Name is without the $.
	Name Text
	// ID is unique in the spec, so that a local which hides another of its name stays apart from it.
	ID    string
	Value *Expr
}

// Field gives the node that reads the local.
func (b *Binding) Field() Field { return Field{Root: Local, Path: Path{{Key: b.ID}}} }

// Read gives a checked expression that reads the local.
func (b *Binding) Read() *Expr {
	return &Expr{Source: Text{Value: "$" + b.Name.Value, Pos: b.Name.Pos}, Root: b.Field()}
}
