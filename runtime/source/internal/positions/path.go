package positions

import "strconv"

func (r *Record) paths() [3]*string { return [3]*string{&r.Name, &r.Home, &r.Path} }

// escaped gives the Record as it is stored. Its paths are escaped, since they need not be UTF-8 and JSON must.
func (r *Record) escaped() *Record {
	stored := *r
	for _, path := range stored.paths() {
		quoted := strconv.Quote(*path)
		*path = quoted[1 : len(quoted)-1]
	}
	return &stored
}

// unescape is the opposite of escaped.
func (r *Record) unescape() error {
	for _, path := range r.paths() {
		plain, err := strconv.Unquote(`"` + *path + `"`)
		if err != nil {
			return err
		}
		*path = plain
	}
	return nil
}
