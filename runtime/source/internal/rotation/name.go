// Package rotation knows the names and the folders that log rotation gives to files.
package rotation

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// Name is a file's name, taken apart.
type Name struct {
	// Live is the name that the file had before it was rotated and compressed.
	Live string
	// Stamp is the number or the date that rotation has added, or "".
	Stamp string
	// IsInfix says that the Stamp comes before the extension, as in app.1.log.
	IsInfix   bool
	IsArchive bool
}

// stamped matches a stem, a number or a date, and perhaps an extension. A date has at least a year and a month.
var stamped = regexp.MustCompile(`^(.+?)(?:[._-](\d{4}[._-]?\d\d[\d._:T-]*?Z?|\d\d[._-]\d\d[._-]\d{4})|\.(\d+))(\.[A-Za-z]\w*)?$`)

// Parse takes apart the last element of a path.
func Parse(path string) Name {
	base := filepath.Base(path)
	name := Name{Live: Unpacked(base)}
	name.IsArchive = name.Live != base
	// If the writer makes the new file before logrotate does, logrotate moves it aside, to app.log-2026010112.backup.
	parts := stamped.FindStringSubmatch(strings.TrimSuffix(name.Live, ".backup"))
	if parts != nil {
		name.Live = parts[1] + parts[4]
		name.Stamp = parts[2] + parts[3]
		name.IsInfix = parts[4] != ""
	}
	return name
}

// Unpacked gives the last element of a path, without the ending that compression adds.
func Unpacked(path string) string {
	base := filepath.Base(path)
	// The kubelet compresses to a temporary name first.
	for _, ending := range []string{".gz", ".zst", ".gz.tmp"} {
		if strings.HasSuffix(base, ending) {
			return strings.TrimSuffix(base, ending)
		}
	}
	return base
}

// LivePath gives the path that a file had before it was rotated within its folder.
func LivePath(path string) string { return filepath.Join(filepath.Dir(path), Parse(path).Live) }

// Number gives the Stamp if it is a count of rotations, and not a date.
func (n Name) Number() (number int, isNumbered bool) {
	const longest = 5
	if n.Stamp == "" || len(n.Stamp) > longest {
		return 0, false
	}
	number, err := strconv.Atoi(n.Stamp)
	return number, err == nil
}

// Compare orders the generations of one file from old to new: falling numbers, rising dates, and the live name.
func Compare(a, b Name) int {
	aNumber, _ := a.Number()
	bNumber, _ := b.Number()
	return cmp.Or(cmp.Compare(a.era(), b.era()), cmp.Compare(bNumber, aNumber), cmp.Compare(a.Stamp, b.Stamp))
}

// era ranks the kinds of name from old to new: numbered, dated, only compressed, live.
func (n Name) era() int {
	_, isNumbered := n.Number()
	switch {
	case isNumbered:
		return 0
	case n.Stamp != "":
		return 1
	case n.IsArchive:
		return 2
	}
	return 3
}
