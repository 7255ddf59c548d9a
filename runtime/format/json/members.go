package json

import (
	"iter"

	"github.com/pipec-dev/pipec/runtime/lex"
)

// Member is the place of one member in the text of an object.
type Member struct {
	// Key is without its quotes and escapes.
	Key string
	// KeyStart is where the quoted key starts. The value is from Start to End.
	KeyStart, Start, End int
}

// Members yields the members of a valid object. Unlike lex.Members it takes any spacing, as a raw record may have.
func Members(object string) iter.Seq[Member] {
	return func(yield func(Member) bool) {
		for i := lex.SkipSpace(object, len("{")); object[i] != '}'; {
			keyEnd := lex.StringEnd(object, i)
			colon := lex.SkipSpace(object, keyEnd)
			start := lex.SkipSpace(object, colon+1)
			end := lex.ValueEnd(object, start)
			wantsMore := yield(Member{Key: lex.KeyText(object[i:keyEnd]), KeyStart: i, Start: start, End: end})
			if !wantsMore {
				return
			}
			i = NextItem(object, end)
		}
	}
}

// NextItem takes the end of a member or an element in valid JSON. It gives the start of the next one, or else the place
// of the closing bracket.
func NextItem(text string, end int) int {
	i := lex.SkipSpace(text, end)
	if text[i] == ',' {
		return lex.SkipSpace(text, i+1)
	}
	return i
}
