package parse

import (
	"strings"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

func isQuote(b byte) bool { return b == '"' || b == '\'' }

func isAlphanumeric(b byte) bool { return b >= 0x80 || b-'0' <= 9 || (b|0x20)-'a' <= 'z'-'a' }

// closingQuote gives the index of the unescaped quote that closes the one at opening, or -1.
func closingQuote(text string, opening int) int {
	return indexUnescaped(text, opening+1, text[opening])
}

// leadLength gives the length of the lead that text starts with, or 0 if no pair is left. A = in quoted free text
// ends no lead. isSelfContained says that the lead would be the same whatever came after it, so it may be remembered.
func leadLength(text string) (length int, isSelfContained bool) {
	first := strings.IndexByte(text, '=')
	if first < 0 || strings.IndexByte(text[:first], '"') < 0 && strings.IndexByte(text[:first], '\'') < 0 {
		return first + 1, true
	}
	// seen is the last place that has been looked at.
	seen := 0
	for at := 0; at < len(text); at++ {
		if text[at] == '=' {
			return at + 1, seen <= at && at == first
		}
		// The quote in 5" or in it's opens nothing.
		if !isQuote(text[at]) || at > 0 && (isAlphanumeric(text[at-1]) || text[at-1] == '\\') {
			continue
		}
		closing := closingQuote(text, at)
		if closing < 0 {
			seen = len(text)
			continue
		}
		seen = max(seen, closing+1)
		if closing+1 == len(text) || !isAlphanumeric(text[closing+1]) {
			at = closing
		}
	}
	return 0, false
}

// quotedValue reads any quoted value, also one that has escapes or is not closed, and gives the place after it.
func quotedValue(c *value.Context, text string, opening int) (member string, next int) {
	closing := closingQuote(text, opening)
	if closing >= 0 && endsValue(text[closing+1:]) {
		return withoutEscapes(c, text[opening:closing]), closing + 1
	}
	if closing < 0 {
		closing = len(text)
	}
	literal := literalEnd(text, opening, closing, startsPair)
	if literal >= 0 {
		return text[opening+1 : literal], literal + 1
	}
	return withoutEscapes(c, text[opening:closing]), closing + 1
}

func endsValue(rest string) bool { return rest == "" || isBlank(rest[0]) || isSeparator(rest[0]) }

// startsPair reports whether the rest of a text, after a value, is only separators, or has a key and = next.
func startsPair(rest string) bool {
	start := 0
	for start < len(rest) && endsValue(rest[start:]) {
		start++
	}
	end := start
	for end < len(rest) && (isKeyByte[rest[end]] || isAlphanumeric(rest[end])) {
		end++
	}
	return start == len(rest) || start > 0 && end > start && strings.HasPrefix(rest[end:], "=")
}

// literalEnd rereads a quoted value with backslashes as plain text. It is for a value such as "C:\", which has no proper
// end if they are escapes. It gives the index of the closing quote before limit, or -1. Every second quote is passed
// over, since it closes an inner pair, as in "say \"hi\" a=1".
func literalEnd(text string, opening, limit int, mayFollow func(rest string) bool) int {
	isFirstOfPair := true
	for at := opening + 1; at < limit; at++ {
		if text[at] != text[opening] {
			continue
		}
		if isFirstOfPair && mayFollow(text[at+1:]) {
			return at
		}
		isFirstOfPair = !isFirstOfPair
	}
	return -1
}

// withoutEscapes takes an opening quote and what it encloses. A backslash escapes only that quote, and a backslash.
func withoutEscapes(c *value.Context, quoted string) string {
	quote, text := quoted[0], quoted[1:]
	if strings.IndexByte(text, '\\') < 0 {
		return text
	}
	buffer := c.Buffer()
	out := *buffer
	for at := 0; at < len(text); at++ {
		if text[at] == '\\' && at+1 < len(text) && (text[at+1] == quote || text[at+1] == '\\') {
			at++
		}
		out = append(out, text[at])
	}
	*buffer = out
	return lex.View(out)
}
