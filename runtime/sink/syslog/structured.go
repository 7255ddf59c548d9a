package syslog

import (
	"iter"
	"strings"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// readData writes structured data as section 6.3 of RFC 5424 has it, from the shape that the syslog format gives.
func (c *composer) readData(h *header, json string) (fits bool) {
	if json[0] != '{' {
		return false
	}
	c.data = c.data[:0]
	for id, parameters := range repeatedMembers(json) {
		fits = c.writeElement(id, parameters)
		if !fits {
			return false
		}
	}
	h.data = lex.View(c.data)
	return true
}

func (c *composer) writeElement(id, parameters string) (fits bool) {
	if !isName(id) || parameters[0] != '{' {
		return false
	}
	c.data = append(append(c.data, '['), id...)
	for name, json := range repeatedMembers(parameters) {
		if !isName(name) || json[0] == '{' || json[0] == '[' || json == "null" {
			return false
		}
		escaped := parameterEscapes.Replace(c.out.Format(value.JSON(json)))
		c.data = append(c.data, ' ')
		c.data = append(c.data, name...)
		c.data = append(c.data, `="`...)
		c.data = c.appendText(c.data, escaped)
		c.data = append(c.data, '"')
	}
	c.data = append(c.data, ']')
	return true
}

var parameterEscapes = strings.NewReplacer(`"`, `\"`, `\`, `\\`, `]`, `\]`)

func isName(text string) bool { return isWord(text, longestName) && !strings.ContainsAny(text, `=]"`) }

// repeatedMembers yields a record's names and values. A list that is not empty stands for a name that is repeated.
func repeatedMembers(record string) iter.Seq2[string, string] {
	return func(yield func(name, json string) bool) {
		for key, json := range lex.Members(record) {
			name := lex.KeyText(key)
			if json[0] != '[' || json == "[]" {
				if !yield(name, json) {
					return
				}
				continue
			}
			for element := range lex.Elements(json) {
				if !yield(name, element) {
					return
				}
			}
		}
	}
}
