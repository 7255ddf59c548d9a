package follow

import (
	"slices"

	"github.com/pipec-dev/pipec/runtime/source/internal/rotation"
)

// maxComparisons keeps the cost of a search in proportion to the number of files, even if they all start alike.
const maxComparisons = 64

// shortlist picks, among many files, the few that may have the same content as another.
type shortlist[T any] struct {
	all    []T
	byName map[string][]T
	byLine map[uint64][]T
}

func newShortlist[T any]() *shortlist[T] {
	return &shortlist[T]{byName: map[string][]T{}, byLine: map[uint64][]T{}}
}

func (s *shortlist[T]) add(item T, path string, firstLine uint64) {
	name := rotation.Unpacked(path)
	s.all = append(s.all, item)
	s.byName[name] = append(s.byName[name], item)
	s.byLine[firstLine] = append(s.byLine[firstLine], item)
}

// like gives the items whose first line may be firstLine, which is 0 if it is unknown, in the order in which they were
// added. If there are more than maxComparisons, it gives the items that have the path's name, apart from a compression
// ending, and then the first maxComparisons of the others.
func (s *shortlist[T]) like(path string, firstLine uint64) []T {
	alike := s.all
	if firstLine != 0 {
		alike = s.byLine[firstLine]
		unknown := s.byLine[0]
		alike = slices.Concat(alike[:min(len(alike), maxComparisons+1)], unknown[:min(len(unknown), maxComparisons)])
	}
	if len(alike) <= maxComparisons {
		return alike
	}
	return slices.Concat(s.byName[rotation.Unpacked(path)], alike[:maxComparisons])
}
