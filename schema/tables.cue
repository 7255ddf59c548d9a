package schema

// A CSV, NDJSON or MaxMind DB file that is read at run time.
#Table: {
	// The file.
	path!: #Setting
	// The column that `lookup` searches. A MaxMind DB file (`.mmdb`) has none, and every other table needs one.
	key?: #Name
	// With `cidr`, the column holds networks and the longest matching prefix wins.
	match: *"exact" | "cidr"
	// The encoding of a file with no byte-order mark: a WHATWG label, such as `"windows-1252"`. The default is UTF-8.
	encoding?: #Name
	// How often to look for a new version of the file.
	reload?: #Duration
}
