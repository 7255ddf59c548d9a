package find

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Exclusions are globs of files that are not wanted. One without a slash is for a file's name, in any folder.
type Exclusions []string

// Check refuses a glob that is not valid.
func (e Exclusions) Check() error {
	for _, glob := range e {
		if !doublestar.ValidatePattern(glob) {
			return fmt.Errorf("exclude: %q is not a valid glob", glob)
		}
	}
	return nil
}

// Match reports whether a path is excluded.
func (e Exclusions) Match(path string) bool {
	return slices.ContainsFunc(e, func(glob string) bool {
		if !strings.Contains(glob, "/") {
			return doublestar.MatchUnvalidated(glob, filepath.Base(path))
		}
		return doublestar.MatchUnvalidated(filepath.Clean(glob), filepath.Clean(path))
	})
}
