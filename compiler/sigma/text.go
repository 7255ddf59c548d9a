package sigma

import (
	"encoding/base64"
	"encoding/binary"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/pipec-dev/pipec/compiler/diag"
)

// dashes are the characters that may start a flag of a Windows program.
const dashes = "-/–—―"

// maxFlags is the most flags for which windash lists every spelling. Each flag makes five times as many.
const maxFlags = 3

// text gives the node for a value with wildcards: any of the spellings that the modifiers make of it.
func (m *matcher) text(text string, pos diag.Pos) (*Node, *mistake) {
	spellings := []string{text}
	if m.has(roleWindash) {
		pieces := splitAtFlags(text)
		if len(pieces)-1 > maxFlags {
			return m.flagsAsRegex(pieces, pos)
		}
		spellings = joinWithDashes(pieces)
	}
	var nodes []*Node
	for _, spelling := range spellings {
		patterns, mistake := m.encode(parsePattern(spelling), pos)
		if mistake != nil {
			return nil, mistake
		}
		for _, pattern := range patterns {
			nodes = append(nodes, m.leaf(Test{Kind: KindPattern, Pattern: pattern.at(m.place())}))
		}
	}
	return join(OpOr, nodes...), nil
}

// place says where in the event's text the value must be. A keyword may be anywhere, unless a modifier places it.
func (m *matcher) place() Place {
	if m.field == "" && !m.has(rolePlace) {
		return Anywhere
	}
	return places[m.modifiers[rolePlace]]
}

// parsePattern reads wildcards. A backslash escapes *, ? and a backslash, and is itself before anything else.
func parsePattern(text string) Pattern {
	var pattern Pattern
	var literal []byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text) && strings.IndexByte(`*?\`, text[i+1]) >= 0:
			i++
			literal = append(literal, text[i])
		case c == '*':
			pattern = pattern.with(Part{Text: string(literal)}, Part{Kind: AnyText})
			literal = literal[:0]
		case c == '?':
			pattern = pattern.with(Part{Text: string(literal)}, Part{Kind: AnyChar})
			literal = literal[:0]
		default:
			literal = append(literal, c)
		}
	}
	return pattern.with(Part{Text: string(literal)})
}

// with appends parts, except empty literals and a * that follows another.
func (p Pattern) with(parts ...Part) Pattern {
	for _, part := range parts {
		isEmpty := part.Kind == Literal && part.Text == ""
		isRepeated := part.Kind == AnyText && len(p) > 0 && p[len(p)-1].Kind == AnyText
		if !isEmpty && !isRepeated {
			p = append(p, part)
		}
	}
	return p
}

// at gives the pattern for a whole text that has p at a place.
func (p Pattern) at(place Place) Pattern {
	var whole Pattern
	if place == End || place == Anywhere {
		whole = whole.with(Part{Kind: AnyText})
	}
	whole = whole.with(p...)
	if place == Start || place == Anywhere {
		whole = whole.with(Part{Kind: AnyText})
	}
	return whole
}

// splitAtFlags cuts out each dash that starts a word. So it leaves the dashes in "x-ray" and "a - b".
func splitAtFlags(text string) []string {
	var pieces []string
	start := 0
	for i, r := range text {
		end := i + utf8.RuneLen(r)
		if !strings.ContainsRune(dashes, r) {
			continue
		}
		before, _ := utf8.DecodeLastRuneInString(text[:i])
		after, _ := utf8.DecodeRuneInString(text[end:])
		if !isWordRune(before) && isWordRune(after) {
			pieces = append(pieces, text[start:i])
			start = end
		}
	}
	return append(pieces, text[start:])
}

func isWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// joinWithDashes gives every text that has the pieces with any dash between them.
func joinWithDashes(pieces []string) []string {
	texts := pieces[:1]
	for _, piece := range pieces[1:] {
		var longer []string
		for _, text := range texts {
			for _, dash := range dashes {
				longer = append(longer, text+string(dash)+piece)
			}
		}
		texts = longer
	}
	return texts
}

// flagsAsRegex matches what joinWithDashes would list, for a value with too many flags to list.
func (m *matcher) flagsAsRegex(pieces []string, pos diag.Pos) (*Node, *mistake) {
	if m.has(roleUTF16) || m.has(roleBase64) {
		return nil, mistakef(pos, "with an encoding, `windash` takes at most %d flags in a value", maxFlags).
			withHelp("split the value into a list, and add |all")
	}
	var sources []string
	for _, piece := range pieces {
		sources = append(sources, parsePattern(piece).regex())
	}
	source := strings.Join(sources, "["+dashes+"]")
	if m.place() == Whole || m.place() == Start {
		source = "^" + source
	}
	if m.place() == Whole || m.place() == End {
		source += "$"
	}
	flags := "(?is)"
	if m.has(roleCased) {
		flags = "(?s)"
	}
	return m.regex(flags+source, pos)
}

// regex gives the pattern as a regular expression without anchors or flags.
func (p Pattern) regex() string {
	var source strings.Builder
	for _, part := range p {
		switch part.Kind {
		case Literal:
			source.WriteString(regexp.QuoteMeta(part.Text))
		case AnyText:
			source.WriteString(".*")
		case AnyChar:
			source.WriteString(".")
		}
	}
	return source.String()
}

// encode applies the UTF-16 and Base64 modifiers.
func (m *matcher) encode(pattern Pattern, pos diag.Pos) ([]Pattern, *mistake) {
	if !m.has(roleUTF16) && !m.has(roleBase64) {
		return []Pattern{pattern}, nil
	}
	if len(pattern) != 1 || pattern[0].Kind != Literal {
		return nil, mistakef(pos, "a value that is encoded must have text, and no wildcard").
			withHelp(`write \* and \? for those characters, and |contains to match anywhere`)
	}
	text := pattern[0].Text
	if m.has(roleUTF16) {
		text = encodeUTF16(text, m.modifiers[roleUTF16])
	}
	encodings := []string{text}
	switch m.modifiers[roleBase64] {
	case "base64":
		encodings = []string{base64.StdEncoding.EncodeToString([]byte(text))}
	case "base64offset":
		encodings = base64Offsets(text)
	}
	if slices.Contains(encodings, "") {
		return nil, mistakef(pos, "`base64offset` needs a value of at least two bytes")
	}
	var patterns []Pattern
	for _, encoding := range encodings {
		if !utf8.ValidString(encoding) {
			return nil, mistakef(pos, "`%s` makes bytes that no text holds", m.modifiers[roleUTF16]).
				withHelp("add |base64 or |base64offset behind it")
		}
		patterns = append(patterns, Pattern{{Text: encoding}})
	}
	return patterns, nil
}

func encodeUTF16(text, modifier string) string {
	var order binary.AppendByteOrder = binary.LittleEndian
	switch modifier {
	case "utf16be":
		order = binary.BigEndian
	case "utf16":
		text = "\ufeff" + text
	}
	var encoded []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		encoded = order.AppendUint16(encoded, unit)
	}
	return string(encoded)
}

// base64Offsets gives what Base64 makes of a text after 0, 1 and 2 other bytes.
// Each leaves out the characters that also hold bits of the bytes around the text.
func base64Offsets(text string) []string {
	const bitsPerChar = 6
	var encodings []string
	for shift := range 3 {
		shifted := append(make([]byte, shift), text...)
		encoded := base64.StdEncoding.EncodeToString(shifted)
		start := (shift*8 + bitsPerChar - 1) / bitsPerChar
		end := len(shifted) * 8 / bitsPerChar
		encodings = append(encodings, encoded[start:end])
	}
	return encodings
}
