package driver

// Bounded is a Stream's reader that knows how much it has left. A file that has grown by a few lines then takes no
// more memory than those need.
type Bounded interface {
	// Left gives the most bytes that Read will still give.
	Left() int64
}
