package literal

// Likelihood ranks a literal by how many texts are likely to have it. It is the likelier the shorter it is, and the
// more rules use it. A poor guess costs time, and changes no result.
func Likelihood(length, uses int) float64 {
	const longestCounted = 16 // a longer literal is hardly rarer
	// The addition keeps the empty literal from dividing by zero.
	size := float64(min(length, longestCounted)) + 0.1
	return float64(uses) / (size * size * size)
}
