package model

// Probe is a step that no spec can write. It shows the event, and some values, to a trace.
type Probe struct {
	At
	// Number tells the trace which probe it is.
	Number int
	Values []*Expr
}
