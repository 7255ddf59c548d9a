package event

// TypeNumber stands for the source type that an event's record came in as, so that bytes can be counted by type
// without reading the event. It is only for those counts, and is never stored: the numbers differ between runs.
// It has one byte, since an Event has no more to spare.
type TypeNumber uint8

// The fixed numbers. A program gives out the others, from FirstNamedType on, as it meets their names.
const (
	// Untagged is for the records of a source that gives no source type.
	Untagged TypeNumber = iota
	// DeadLetterType is for dead letters, whose bytes are not counted.
	DeadLetterType
	SummaryType
	// DiscardedType is for the records that a routing rule discards.
	DiscardedType
	// UndecodableType is for the records that could not be decoded, and that no rule has given a type.
	UndecodableType
	// UnstoredType is for the events that come back from a disk buffer, a Kafka topic or a dead letter, and whose fields
	// name no type that a source of the program has given.
	UnstoredType
	// OtherType is for all names that come after the numbers have run out.
	OtherType
	FirstNamedType
)
