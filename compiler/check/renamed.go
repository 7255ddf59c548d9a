package check

import (
	"fmt"
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
)

func (c *checker) checkRenames() {
	for _, rename := range c.spec.Renamed {
		section, _, _ := strings.Cut(rename.Old.Value, ".")
		switch section {
		case "sources":
			c.sources.checkRename(c, rename)
		case "pipelines":
			c.pipelines.checkRename(c, rename)
		case "sinks":
			c.sinks.checkRename(c, rename)
		default:
			c.errorf(diag.Schema, rename.Old.Pos, "%q names no source, pipeline or sink, and only those have state", rename.Old.Value).Help =
				`write the section before the name, as in "pipelines.siem". A disk buffer goes by its pipeline`
		}
	}
}

func (s *section[T]) checkRename(c *checker, rename model.Renaming) {
	prefix := s.kind + "s."
	old := strings.TrimPrefix(rename.Old.Value, prefix)
	heir, isSameSection := strings.CutPrefix(rename.New.Value, prefix)
	_, exists := s.byName[old]
	switch {
	case exists:
		c.errorf(diag.Schema, rename.Old.Pos, "the %s %q is still in the spec, so it keeps its state", s.kind, old).Help = "the old name comes first, and then the new one"
	case !isSameSection:
		c.errorf(diag.Schema, rename.New.Pos, "the state of a %s can only go to a %s", s.kind, s.kind).Help = fmt.Sprintf("name one, as in %q", prefix+"NAME")
	default:
		s.lookUp(c, rename.New.Part(len(prefix), len(prefix)+len(heir)))
	}
}
