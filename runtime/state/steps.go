package state

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// StepID tells the state of one summarize or deduplicate step from that of the others in its pipeline.
type StepID struct {
	// Definitions are digests of what the step computes, one for each name that its pipeline has had. The first is for
	// the present name.
	Definitions []string
	// Way is a digest of the steps before it in its forks and branches.
	Way string
	// Twin numbers, from 1, the steps of a pipeline that have the same definition. It is 0 if there is only one.
	Twin int
}

// These stand between the definition and the way in a file's name.
const (
	aloneMark = "_"
	twinMark  = "+"
)

// Name is how the names of the step's files begin.
func (id StepID) Name() string {
	if id.Twin > 0 {
		return id.Definitions[0] + twinMark + id.Way
	}
	return id.Definitions[0] + aloneMark + id.Way
}

// Owns reports whether a file is the step's. Way is compared only if the step has twins, or had them when the file was
// written. So a step without twins keeps its state when the steps before it change.
func (id StepID) Owns(path string) bool {
	name, _, _ := strings.Cut(filepath.Base(path), ".")
	return slices.ContainsFunc(id.Definitions, func(definition string) bool {
		rest, isDefined := strings.CutPrefix(name, definition)
		switch {
		case !isDefined:
			return false
		case rest == twinMark+id.Way || rest == aloneMark+id.Way:
			return true
		case strings.HasPrefix(rest, aloneMark):
			return id.Twin == 0
		}
		// Version 1 has no way, and numbers twins from the second on.
		return rest == "" && id.Twin <= 1 || id.Twin > 1 && rest == strconv.Itoa(id.Twin)
	})
}
