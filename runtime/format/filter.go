package format

// Filterer is an Output that counts the records which a format leaves out on purpose.
type Filterer interface {
	// Filter counts one such record.
	Filter()
}
