// Package zonename checks the IANA time zone names in a spec, and suggests corrections.
package zonename

import (
	_ "embed"
	"path"
	"strings"
	"time"
	_ "time/tzdata" // a zone must check the same on every machine

	"github.com/pipec-dev/pipec/compiler/diag"
)

// listed has one zone name on each line. It serves only for suggestions, since package time cannot list its zones.
//
//go:embed zones.txt
var listed string

// Exists reports whether name is a zone. "Local" is refused, since it means something else on each machine.
func Exists(name string) bool {
	_, err := time.LoadLocation(name)
	return err == nil && name != "Local"
}

// Nearest gives the zone that name is most likely a misspelling of, or the zone of a city that is named alone.
// It has no answer for an abbreviation or an offset, where a name that looks alike is a different zone.
func Nearest(name string) (string, bool) {
	zones := strings.Fields(listed)
	name = strings.ReplaceAll(name, " ", "_")
	mayBeAbbreviation := len(name) <= len("CEST")
	for _, zone := range zones {
		isSameCity := strings.EqualFold(path.Base(zone), path.Base(name)) && !strings.HasPrefix(zone, "Etc/")
		if strings.EqualFold(zone, name) || isSameCity && !mayBeAbbreviation {
			return zone, true
		}
	}
	if !strings.Contains(name, "/") {
		return "", false
	}
	return diag.Nearest(name, zones)
}
