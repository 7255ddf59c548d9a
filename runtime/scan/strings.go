package scan

import (
	"github.com/segmentio/asm/utf8"

	"github.com/pipec-dev/pipec/runtime/lex"
)

// wideBytes is not 0 if a vector pass may have gone over bytes beyond ASCII, which it does not check.
type wideBytes uint32

func (w wideBytes) areValidIn(text string) bool {
	return w == 0 || utf8.Valid(lex.Bytes(text))
}

// What a byte can be after a backslash, and after \u.
//
//nolint:unused // the assembly uses them
const (
	endsEscape = 1 << iota
	isHexDigit
)

//nolint:unused // the assembly uses it
var escapeRoles = func() (roles [256]byte) {
	for b := range roles {
		rest := string([]byte{byte(b), '"'})
		if _, status := lex.StringBody(`\`+rest, 0); status == lex.Escaped {
			roles[b] |= endsEscape
		}
		if _, status := lex.StringBody(`\u000`+rest, 0); status == lex.Escaped {
			roles[b] |= isHexDigit
		}
	}
	return roles
}()
