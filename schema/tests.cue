package schema

// One case for `pipec test`.
#Test: {
	// What the sources receive.
	input!: [...#TestInput]
	// For each sink that is named, all that it must send, in any order: a list, or `{file: "x.ndjson"}`. A struct or a list that ends in `...` may have more.
	expect?: [string]: [...#Value] | #GoldenFile
	// Like `expect`, with a struct for each event: `body` is what is sent, beside each key that the sink computes, such as `index` or `time`.
	expect_keys?: [string]: [...#Value] | #GoldenFile
	// How many dead letters there must be.
	dead_letters: *0 | int & >=0
	// The time that `now()` gives, and that decides a missing year, in RFC 3339.
	now?: #Name
	// The values of secrets that expressions read.
	secrets?: [string]: string
}

// One message or file for a source.
#TestInput: {
	// The source's name.
	source!: #Name
	// The driver's fields, such as `headers`.
	meta?: [string]: #Value
	// The payload: a string as it is, any other value as JSON.
	message?: #Value
	// A file that holds the payload, relative to the spec.
	file?: #Name
}

// What a sink must send, kept outside the spec.
#GoldenFile: {
	// A file with one JSON value on each line, relative to the spec. `pipec test --update` writes it.
	file!: #Name
}
