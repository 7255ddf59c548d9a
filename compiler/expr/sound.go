package expr

import (
	"slices"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
)

// SoundTexts are the texts that are right in at least one place where they are used. A shared step may be right in one
// pipeline and wrong in another.
type SoundTexts []model.Text

// Add records a text that has been checked without a finding. It does nothing if s is nil, or if CUE has computed the text.
func (s *SoundTexts) Add(text model.Text) {
	if s != nil && text.Offsets != nil {
		*s = append(*s, text)
	}
}

// Protect takes away the fixes that would change a sound text.
func (s *SoundTexts) Protect(diags diag.List) {
	for i, d := range diags {
		isChanged := func(text model.Text) bool { return d.Fix.Overlaps(text.FixTo("")) }
		if d.Fix != nil && slices.ContainsFunc(*s, isChanged) {
			diags[i].Fix = nil
			diags[i].Help += "\nthis text is also used where it is right, so change a copy of it"
		}
	}
}
