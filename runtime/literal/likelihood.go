package literal

// Likelihood ranks a literal by how many texts are likely to have it. It is the likelier the shorter it is, and the
// more rules use it. A poor guess costs time, and changes no result.
func Likelihood(length, uses int) float64 {
	const telling = 16 // further bytes say little more
	size := float64(min(length, telling)) + 0.1
	return float64(uses) / (size * size * size)
}
