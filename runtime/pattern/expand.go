package pattern

import (
	"slices"
	"strconv"
	"strings"
)

// Reference is a place in a replacement text that names a group.
type Reference struct {
	// Start and End are byte offsets in the replacement. They take in the $ and any braces.
	Start, End int
	// Name is the group's name or number, as it is written.
	Name string
	// Exists says that the pattern has this group.
	Exists bool
	// IsBackslash says that it is written as other tools do, such as \1. That is plain text here.
	IsBackslash bool
}

// References gives the references to groups in a replacement text, in order. names are the pattern's SubexpNames.
//
// $1 is a group whatever follows it, and takes more digits only while they make the number of a group. $name ends
// with its word, or else at an underscore. ${1} and ${name} end at the brace. $$ is one $, and so is any other $.
func References(replacement string, names []string) []Reference {
	var references []Reference
	for at := 0; at < len(replacement); {
		rest := replacement[at:]
		var name string
		length := 1
		switch {
		case strings.HasPrefix(rest, `\\`):
			length = 2
		case rest[0] == '\\':
			name = leadingNumber(rest[1:], names)
			length += len(name)
		case rest[0] == '$':
			name, length = cutReference(rest, names)
		}
		if name != "" {
			references = append(references, Reference{
				Start: at, End: at + length, Name: name, Exists: hasGroup(names, name), IsBackslash: rest[0] == '\\',
			})
		}
		at += length
	}
	return references
}

// Expand appends a replacement text, with what the groups matched in place of its References. It stops, and reports
// false, at one that the pattern has no group for.
func (p *Pattern) Expand(out []byte, replacement, text string, at []int) ([]byte, bool) {
	for {
		dollar := strings.IndexByte(replacement, '$')
		if dollar < 0 {
			return append(out, replacement...), true
		}
		out = append(out, replacement[:dollar]...)
		name, length := cutReference(replacement[dollar:], p.names)
		replacement = replacement[dollar+length:]
		switch {
		case name == "":
			out = append(out, '$')
		case hasGroup(p.names, name):
			out = append(out, p.group(name, text, at)...)
		default:
			return out, false
		}
	}
}

// cutReference reads the start of a text that begins with $. The name is empty if that stands for a plain $.
func cutReference(text string, names []string) (name string, length int) {
	if strings.HasPrefix(text, "$$") {
		return "", len("$$")
	}
	inside, isBraced := strings.CutPrefix(text, "${")
	if !isBraced {
		name = leadingName(text[1:], names)
		return name, len("$") + len(name)
	}
	name = leadingWord(inside)
	if name == "" || !strings.HasPrefix(inside[len(name):], "}") {
		return "", len("$")
	}
	return name, len("${}") + len(name)
}

// leadingName gives the name or number that a text starts with, whether or not a group has it.
func leadingName(text string, names []string) string {
	word := leadingWord(text)
	for end := len(word); end > 0; end = strings.LastIndexByte(word[:end], '_') {
		if slices.Contains(names, word[:end]) {
			return word[:end]
		}
	}
	number := leadingNumber(word, names)
	if number != "" {
		return number
	}
	return word
}

// leadingNumber gives the most digits that are the number of a group, or all of them if none are.
func leadingNumber(text string, names []string) string {
	digits := leadingDigits(text)
	for end := min(len(digits), mostDigits); end > 0; end-- {
		if hasGroup(names, digits[:end]) {
			return digits[:end]
		}
	}
	return digits
}

func leadingWord(text string) string {
	end := 0
	for end < len(text) && (text[end] == '_' || text[end]-'0' <= 9 || text[end]|0x20-'a' < 26) {
		end++
	}
	return text[:end]
}

func leadingDigits(text string) string {
	end := 0
	for end < len(text) && text[end]-'0' <= 9 {
		end++
	}
	return text[:end]
}

// mostDigits is the longest that the number of a group may be.
const mostDigits = 9

// groupNumber gives -1 for a name that is not the number of a group.
func groupNumber(names []string, name string) int {
	if len(name) > mostDigits || leadingDigits(name) != name {
		return -1
	}
	number, err := strconv.Atoi(name)
	if err != nil || number >= len(names) {
		return -1
	}
	return number
}

func hasGroup(names []string, name string) bool {
	return groupNumber(names, name) >= 0 || slices.Contains(names, name)
}

// group gives the text of the first group of this number or name that took part.
func (p *Pattern) group(name, text string, at []int) string {
	number := groupNumber(p.names, name)
	for i, each := range p.names {
		isMeant := i == number || number < 0 && each == name
		if isMeant && at[2*i] >= 0 {
			return text[at[2*i]:at[2*i+1]]
		}
	}
	return ""
}
