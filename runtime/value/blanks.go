package value

import "strings"

// vectorSize is how many bytes fillVerbatim copies at once.
const vectorSize = 16

// Blank is a place in a JSON text that is filled with a variable's value.
type Blank struct {
	// before is the text since the previous blank. It is followed in memory by vectorSize spare bytes, so that
	// fillVerbatim can copy it in whole vectors.
	before   string
	variable *Value
	// End is where the value ended, when the blank was last filled.
	End int
}

// NewBlank returns a Blank that follows some text.
func NewBlank(before string, variable *Value) Blank {
	padded := before + strings.Repeat(" ", vectorSize)
	return Blank{before: padded[:len(before)], variable: variable}
}

// AppendFilled appends each blank's text and value. It gives up once dst is longer than a limit.
func AppendFilled(dst []byte, blanks []Blank, limit int) []byte {
	for len(blanks) > 0 {
		length, filled := fillVerbatim(dst, blanks)
		dst = dst[:length]
		if filled == len(blanks) || length > limit {
			break
		}
		blank := &blanks[filled]
		dst = append(dst, blank.before...)
		dst = blank.variable.AppendJSON(dst)
		blank.End = len(dst)
		blanks = blanks[filled+1:]
	}
	return dst
}
