package follow

import (
	"cmp"
	"os"
	"slices"
	"strconv"

	"github.com/pipec-dev/pipec/runtime/source/internal/positions"
	"github.com/pipec-dev/pipec/runtime/source/internal/rotation"
)

// chain orders the family's generations from old to new, gives them one lane, and makes each wait for the one before
// it.
func (e *examination) chain() {
	if e.name == "" || len(e.members) < 2 {
		return
	}
	names := map[*follower]rotation.Name{}
	var generations []*follower
	for f := range e.members {
		if f.Role == positions.Followed && f.Missed.IsZero() {
			generations = append(generations, f)
			names[f] = e.parse(f.Path)
		}
	}
	// Content that has lost its name is older than what has a name now.
	slices.SortFunc(generations, func(a, b *follower) int {
		if (a.where == atPath) != (b.where == atPath) {
			return cmp.Compare(a.namedRank(), b.namedRank())
		}
		return cmp.Or(rotation.Compare(names[a], names[b]), a.modified.Compare(b.modified))
	})
	e.noteGaps(generations, names)
	var shared *lane
	for _, f := range generations {
		shared = cmp.Or(shared, f.lane)
	}
	shared = cmp.Or(shared, e.nextLane())
	var before *follower
	for _, f := range generations {
		f.lane = cmp.Or(f.lane, shared)
		e.notePrevious(f, before)
		f.after = before
		f.next = nil
		if before != nil {
			before.next = f
		}
		before = f
	}
}

// namedRank sorts content without a path before content that has one.
func (f *follower) namedRank() int {
	if f.where == atPath {
		return 1
	}
	return 0
}

// noteGaps reports the generations that rotation must have made, but that are not there.
func (e *examination) noteGaps(generations []*follower, names map[*follower]rotation.Name) {
	hasNewGeneration := false
	for i, f := range generations {
		if !e.admitted[f] || f.isLive() || f.Name != e.name {
			continue
		}
		hasNewGeneration = true
		// Later scans may see a rotation half done, which leaves a gap for a moment.
		if i == 0 || e.scans > 0 || generations[i-1].where != atPath {
			continue
		}
		older, _ := names[generations[i-1]].Number()
		newer, isNumbered := names[f].Number()
		for number := newer + 1; isNumbered && number < older; number++ {
			if !e.hasNumber(number) {
				e.lose(e.name, "a rotated file cannot be found: there is a gap in the numbers", 0)
			}
		}
	}
	for _, f := range generations {
		f.isOvertaken = f.isOvertaken || hasNewGeneration && f.where == missing && f.isLive() && !f.isSpent
	}
}

// hasNumber reports whether the generation with a number exists on the disk. It may have appeared since the folder was
// listed, or be one that is not read.
func (e *examination) hasNumber(number int) bool {
	for _, ending := range []string{"", ".gz", ".zst"} {
		_, err := os.Lstat(e.home + "." + strconv.Itoa(number) + ending)
		if err == nil {
			return true
		}
	}
	return false
}
