package ir

import (
	"slices"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/plan"
)

// Absorb merges a record into the draft, without writing the event. It can fail.
type Absorb struct{ Record model.Node }

func (*Absorb) statement() {}

// absorb turns each merge into an Absorb, in a function that has an ocsf step with a map. That step builds a new event
// from the draft, so writing the merged event first would be wasted.
func absorb(f *Function) {
	hasMap := slices.ContainsFunc(f.Body.all(), func(s Statement) bool {
		mapped, isMap := s.(*Map)
		return isMap && mapped.Mapping.Step.HasMap
	})
	if hasMap {
		absorbIn(f.Body)
	}
}

func absorbIn(b Block) {
	for i, s := range b {
		for _, inner := range blocksOf(s) {
			absorbIn(*inner)
		}
		effect, isEffect := s.(*Effect)
		if !isEffect {
			continue
		}
		do, _ := effect.Op.(plan.Do)
		_, isMerge := do.Step.(*model.Merge)
		if isMerge {
			b[i] = &Absorb{Record: effect.Args[0]}
		}
	}
}
