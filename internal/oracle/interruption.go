package oracle

// interruption is what the interpretation panics with.
type interruption int

const (
	// failure is where the program makes a dead letter, unless a ?? catches it.
	failure interruption = iota
	// unmodelled is where the oracle does not know the result. The input is then left out of the test.
	unmodelled
)

// completes runs work, and reports whether it ended without this interruption.
func completes(kind interruption, work func()) (completed bool) {
	defer func() {
		cause := recover()
		if cause != nil && cause != kind {
			panic(cause)
		}
	}()
	work()
	return true
}
