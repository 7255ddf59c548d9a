package parse

import (
	"strings"

	"github.com/pipec-dev/pipec/runtime/value"
)

// kvSyntax is parse_kv with a separator. The separator stands between pairs, and assign between a key and its value.
type kvSyntax struct{ separator, assign string }

// newKVSyntax has an empty separator if none is given.
func newKVSyntax(c *value.Context, separator, assign value.Value) kvSyntax {
	var s kvSyntax
	s.separator, _ = c.Text(separator)
	s.assign, _ = c.Text(assign.Or(value.String("=")))
	return s
}

func (s kvSyntax) record(c *value.Context, text string) value.Value {
	record := newPairs(c)
	for rest := c.ValidText(text); rest != ""; {
		var key, member string
		key, member, rest = s.cutPair(c, rest)
		if key != "" {
			record.put(key, value.String(member))
		}
	}
	return record.done()
}

// pick fills the slots of the wanted keys.
func (s kvSyntax) pick(c *value.Context, text string, slots keySlots, values []value.Value) {
	hasRepeat := false
	for rest := c.ValidText(text); rest != ""; {
		var key, member string
		key, member, rest = s.cutPair(c, rest)
		slot := slots.of(key)
		if slot != unwanted {
			hasRepeat = hasRepeat || values[slot].Exists()
			values[slot] = value.String(member)
		}
	}
	if hasRepeat {
		slots.fillLists(c, values, s.record(c, text))
	}
}

// cutPair reads through the next separator that is not in quotes. The key is empty if there is no pair before it.
func (s kvSyntax) cutPair(c *value.Context, text string) (key, member, rest string) {
	text = s.skipBlanks(text)
	key, rest, isQuoted := cutQuoted(c, text, s.endsKey)
	if isQuoted {
		rest = s.toAssign(rest)
	} else {
		piece, _, _ := strings.Cut(text, s.separator)
		key, _, _ = strings.Cut(piece, s.assign)
		rest = text[len(key):]
		key = strings.TrimSpace(key)
	}
	if s.endsValue(rest) {
		return "", "", s.afterSeparator(rest)
	}
	text = s.skipBlanks(strings.TrimPrefix(rest, s.assign))
	member, rest, isQuoted = cutQuoted(c, text, s.endsValue)
	if isQuoted {
		return key, member, s.afterSeparator(rest)
	}
	member, rest, _ = strings.Cut(text, s.separator)
	return key, strings.TrimSpace(member), rest
}

// skipBlanks passes over white space, but not over a separator that is made of it.
func (s kvSyntax) skipBlanks(text string) string {
	for text != "" && isBlank(text[0]) && !strings.HasPrefix(text, s.separator) {
		text = text[1:]
	}
	return text
}

// toAssign passes over the white space after a quoted key, unless the assign starts with that.
func (s kvSyntax) toAssign(text string) string {
	if strings.HasPrefix(text, s.assign) {
		return text
	}
	return s.skipBlanks(text)
}

func (s kvSyntax) endsValue(rest string) bool {
	rest = s.skipBlanks(rest)
	return rest == "" || strings.HasPrefix(rest, s.separator)
}

func (s kvSyntax) endsKey(rest string) bool {
	return s.endsValue(rest) || strings.HasPrefix(s.toAssign(rest), s.assign)
}

func (s kvSyntax) afterSeparator(text string) string {
	_, rest, _ := strings.Cut(text, s.separator)
	return rest
}

// cutQuoted reads the quoted text that text starts with. It reports false unless there is one that ends properly.
func cutQuoted(c *value.Context, text string, mayFollow func(rest string) bool) (inside, rest string, isQuoted bool) {
	if text == "" || !isQuote(text[0]) {
		return "", "", false
	}
	closing := closingQuote(text, 0)
	if closing >= 0 && mayFollow(text[closing+1:]) {
		return withoutEscapes(c, text[:closing]), text[closing+1:], true
	}
	if closing < 0 {
		closing = len(text)
	}
	literal := literalEnd(text, 0, closing, mayFollow)
	if literal < 0 {
		return "", "", false
	}
	return text[1:literal], text[literal+1:], true
}
