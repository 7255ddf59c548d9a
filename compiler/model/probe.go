package model

// Probe is a step that no spec can write. It shows the event, and some values, to a trace.
type Probe struct {
	At
	Values []*Expr
}
