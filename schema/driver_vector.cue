package schema

// Receives log events from Vector's `vector` sink.
#Sources: vector: {
	#Listener
	#Typing
} @driver(push, package=source/vector, field=source_type)

#Fields: vector: {
	// The event's own `source_type`.
	source_type?: string
	// The sender's address.
	peer!: string
}
