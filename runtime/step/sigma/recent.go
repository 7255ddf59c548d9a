package sigma

// Events that follow each other often share values, such as a parent's command line. So the last few of each field
// are kept with what was found in them.
const (
	mostRemembered    = 4
	longestRemembered = 8 << 10
)

// recentSearches is the last values of one column.
type recentSearches struct {
	results [mostRemembered]searchResult
	oldest  int
}

// searchResult is the JSON of a value, and the needles that it has.
type searchResult struct {
	json    []byte
	needles []int32
}

func (r *searchResult) add(needle int) { r.needles = append(r.needles, int32(needle)) }

// resultFor gives what is known of a value. If nothing is, the result is empty and takes the oldest one's place, and
// the caller must fill it.
func (s *recentSearches) resultFor(json string) (result *searchResult, isKnown bool) {
	for i := range s.results {
		if string(s.results[i].json) == json {
			return &s.results[i], true
		}
	}
	result = &s.results[s.oldest]
	s.oldest = (s.oldest + 1) % mostRemembered
	result.json = append(result.json[:0], json...)
	result.needles = result.needles[:0]
	return result, false
}
