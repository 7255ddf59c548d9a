package pattern

import (
	"strconv"
	"strings"
	"unicode"
)

// Expand appends a template, with $1, $name and ${name} replaced by what those groups matched, as regexp's
// ExpandString does. It spares a program from compiling the expression for regexp.
func (p *Pattern) Expand(out []byte, template, text string, at []int) []byte {
	for {
		before, after, hasDollar := strings.Cut(template, "$")
		out = append(out, before...)
		if !hasDollar {
			return out
		}
		name, rest := cutName(after)
		if name == "" {
			out = append(out, '$')
			template = strings.TrimPrefix(after, "$")
			continue
		}
		out = append(out, p.group(name, text, at)...)
		template = rest
	}
}

// cutName splits off a leading name or {name}. The name is empty if there is none.
func cutName(template string) (name, rest string) {
	template, isBraced := strings.CutPrefix(template, "{")
	rest = strings.TrimLeftFunc(template, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' })
	name = template[:len(template)-len(rest)]
	if !isBraced {
		return name, rest
	}
	rest, isClosed := strings.CutPrefix(rest, "}")
	if !isClosed {
		return "", ""
	}
	return name, rest
}

// group gives the text of the first group of this number or name that took part.
func (p *Pattern) group(name, text string, at []int) string {
	number, isNumber := groupNumber(name)
	for i, each := range p.names {
		isMeant := isNumber && i == number || !isNumber && each == name
		if isMeant && at[2*i] >= 0 {
			return text[at[2*i]:at[2*i+1]]
		}
	}
	return ""
}

// groupNumber takes up to nine digits, without a leading zero. Anything else is a name.
func groupNumber(name string) (int, bool) {
	if len(name) > 9 || len(name) > 1 && name[0] == '0' || strings.Trim(name, "0123456789") != "" {
		return 0, false
	}
	number, err := strconv.Atoi(name)
	return number, err == nil
}
