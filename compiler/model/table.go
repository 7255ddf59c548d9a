package model

// Table is a file that lookup reads.
type Table struct {
	Component
	// Config holds every key but encoding.
	Config []Setting
	// Encoding has an empty Value if the spec states none.
	Encoding Text
	// IsMaxMind is set for a MaxMind DB file.
	IsMaxMind bool
}
