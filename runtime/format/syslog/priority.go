package syslog

import "slices"

// FacilityCode gives the number of a facility's name, or -1.
func FacilityCode(name string) int { return slices.Index(facilities, name) }

// SeverityCode gives the number of a severity's name, or -1.
func SeverityCode(name string) int { return slices.Index(severities, name) }
