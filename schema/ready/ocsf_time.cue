package ready

// An event's `time`: what the expression `own` reads from the record, or else what `envelope` gives.
// Without either it is the time of processing, and only such an event has `metadata.processed_time`. The ocsf step
// counts and logs it, which it can because the expression for `time` ends in `?? now()`.
_ocsfTime: {
	own:      string
	envelope: *"" | string
	let known = [if envelope == "" {own}, "\(own) ?? \(envelope)"][0]

	// Whether there is any time. The envelope is tested first, so that most records' own time is parsed only once.
	let either = [if envelope == "" {own}, "\(envelope) ?? \(own)"][0]
	map: {
		time: "\(known) ?? now()"
		metadata: processed_time: "(\(either) ?? null) == null ? now() : null"
	}
}

// An expression for the offset in the line's syslog header, such as -05:00, to read a record's local time with.
// It is null for UTC, which relays write wherever the sender is. Then the source's `timezone` applies.
_ocsfHeaderOffset: #"parse_regex($raw, `^(?:<\d+>)?(?:1 )?\d{4}-\d\d-\d\dT[\d:.]+(?P<offset>[+-](?:00:?[1-5]\d|0[1-9]:?\d\d|1\d:?\d\d))`).offset"#
