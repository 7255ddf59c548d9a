package diag

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hbollon/go-edlib"
)

// Nearest gives the candidate that name is most likely a misspelling of. Two swapped letters count as
// one mistake, and case as none. Of equally near candidates, the first wins.
func Nearest(name string, candidates []string) (string, bool) {
	folded := strings.ToLower(name)
	length := utf8.RuneCountInString(folded)
	var best string
	var bestDistance int
	found := false
	for _, candidate := range candidates {
		other := utf8.RuneCountInString(candidate)
		// Past one mistake in three letters, a suggestion is more often wrong than right.
		allowed := (max(length, other) + 1) / 3
		if candidate == name || max(length-other, other-length) > allowed {
			continue
		}
		distance := edlib.OSADamerauLevenshteinDistance(folded, strings.ToLower(candidate))
		if distance <= allowed && (!found || distance < bestDistance) {
			best = candidate
			bestDistance = distance
			found = true
		}
	}
	if found {
		return best, true
	}
	return nearestByPrefix(name, candidates)
}

// nearestByPrefix catches a name that was cut short or run on, such as "okta" for "okta_sso".
func nearestByPrefix(name string, candidates []string) (string, bool) {
	const shortest = 3
	best := ""
	for _, candidate := range candidates {
		isRelated := strings.HasPrefix(candidate, name) || strings.HasPrefix(name, candidate)
		isLongEnough := min(len(name), len(candidate)) >= shortest
		if isRelated && isLongEnough && candidate != name && (best == "" || len(candidate) < len(best)) {
			best = candidate
		}
	}
	return best, best != ""
}

// IsTypo reports whether a name differs from another only by a slip of the fingers: case, separators, two swapped
// letters, or one letter more or less inside. Other near names, such as ipv6 for ipv4, may well be meant.
func IsTypo(name, other string) bool {
	plain := strings.NewReplacer("_", "", "-", "")
	short, long := []rune(plain.Replace(strings.ToLower(name))), []rune(plain.Replace(strings.ToLower(other)))
	if len(short) > len(long) {
		short, long = long, short
	}
	same := 0
	for same < len(short) && short[same] == long[same] {
		same++
	}
	switch {
	case same == len(long):
		return true
	case !unicode.IsLetter(long[same]):
		return false
	case len(long) == len(short)+1:
		return same > 0 && slices.Equal(short[same:], long[same+1:])
	}
	isSwap := len(long) == len(short) && same+1 < len(long) && short[same] == long[same+1] && short[same+1] == long[same]
	return isSwap && slices.Equal(short[same+2:], long[same+2:])
}
