package positions

import (
	"encoding/json"
	"strconv"
)

// plainRecord is a Record without its methods.
type plainRecord Record

// MarshalJSON escapes the paths, since they need not be UTF-8 and JSON must.
func (r *Record) MarshalJSON() ([]byte, error) {
	escaped := plainRecord(*r)
	for _, path := range []*string{&escaped.Name, &escaped.Home, &escaped.Path} {
		quoted := strconv.Quote(*path)
		*path = quoted[1 : len(quoted)-1]
	}
	return json.Marshal(&escaped)
}

// UnmarshalJSON is the opposite of MarshalJSON.
func (r *Record) UnmarshalJSON(bytes []byte) error {
	err := json.Unmarshal(bytes, (*plainRecord)(r))
	for _, path := range []*string{&r.Name, &r.Home, &r.Path} {
		if err == nil {
			*path, err = strconv.Unquote(`"` + *path + `"`)
		}
	}
	return err
}
