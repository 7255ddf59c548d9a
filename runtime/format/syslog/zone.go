package syslog

import (
	"strings"

	"github.com/pipec-dev/pipec/runtime/internal/instant"
)

// longestZoneName is the most that Cisco's systems let an operator call a zone.
const longestZoneName = 8

// readZoneAndYear reads what may follow the clock: an offset or a zone's name, and a year before or after it.
func (s *stamp) readZoneAndYear(text string) (rest string) {
	if at(text, 0) == 'Z' || at(text, 0) == 'z' {
		s.hasOffset = true
		return text[1:]
	}
	text = s.readLateYear(s.readOffset(text))
	if at(text, 0) != ' ' {
		return text
	}
	if s.hasOffset {
		return withoutZoneName(text)
	}
	word := text[1:]
	rest = s.readOffset(word)
	if !s.hasOffset {
		rest = s.readZoneName(word)
	}
	if len(rest) == len(word) {
		return text
	}
	if s.hasOffset {
		rest = withoutZoneName(rest)
	}
	return s.readLateYear(rest)
}

// summerTimeMark is what Huawei's devices write after the time in summer.
const summerTimeMark = "DST"

// withoutZoneName removes a zone's name that follows an offset, and so adds nothing. Only a host after it shows
// that it is not the host itself.
func withoutZoneName(text string) string {
	if !capitalBytes[at(text, 1)] {
		return text
	}
	word, rest := cutWord(text[1:])
	_, meaning := instant.UTC.OffsetOfName(word, 0)
	isName := word == summerTimeMark || meaning != instant.NotAName
	if isName && startsWithHostAndTag(rest) {
		return rest
	}
	return text
}

// startsWithHostAndTag also takes Huawei's %%01 for the start of a tag.
func startsWithHostAndTag(text string) bool {
	word, rest := cutWord(skipSpaces(text))
	_, fit := readHost(word, rest)
	rest = skipSpaces(rest)
	_, hasTag := readTag(rest)
	return fit != noHost && (hasTag || strings.HasPrefix(rest, "%%"))
}

func (s *stamp) readLateYear(text string) (rest string) {
	if s.hasYear || at(text, 0) != ' ' {
		return text
	}
	rest = s.readYear(text[1:])
	if !s.hasYear {
		return text
	}
	return rest
}

// readOffset reads +01:00, +0100 or +1, if the text starts with such.
func (s *stamp) readOffset(text string) (rest string) {
	sign := at(text, 0)
	if sign != '+' && sign != '-' {
		return text
	}
	hours, digits := leadingNumber(text[1:])
	minutes := 0
	rest = text[1+digits:]
	switch {
	case digits == 4:
		hours, minutes = hours/100, hours%100
	case digits == 0 || digits > 2:
		return text
	case at(rest, 0) == ':' && pairAt(rest, 1) >= 0:
		minutes = pairAt(rest, 1)
		rest = rest[len(":00"):]
	}
	if !endsTime(rest) {
		return text
	}
	if hours > 23 || minutes > 59 {
		s.isUnreadable = true
	}
	s.offset = (hours*60 + minutes) * 60
	s.hasOffset = true
	if sign == '-' {
		s.offset = -s.offset
	}
	return rest
}

// readZoneName reads a zone's name where the host may stand as well.
func (s *stamp) readZoneName(text string) (rest string) {
	if at(text, 0) < 'A' || at(text, 0) > 'Z' {
		return text
	}
	length := letterBytes.span(text)
	name, rest := text[:length], text[length:]
	if name == "UTC" || name == "GMT" {
		rest = s.readOffset(rest)
		if s.hasOffset {
			return rest
		}
	}
	if !endsTime(rest) || !isZoneName(name, rest) {
		return text
	}
	s.zoneName = name
	return rest
}

// isZoneName reports whether a word of letters after the clock names a zone. rest is what follows it.
func isZoneName(word, rest string) bool {
	if word == summerTimeMark && startsWithHostAndTag(rest) {
		return true
	}
	_, meaning := instant.UTC.OffsetOfName(word, 0)
	afterColon, hasColon := cutColon(rest)
	endsCiscoTime := hasColon && ciscoTagLength(afterColon) > 0
	if meaning == instant.NotAName {
		// A host is followed by a space and a colon, and a zone by the colon alone.
		return endsCiscoTime && rest[0] == ':' && looksLikeZone(word)
	}
	if !isAlsoAWord(word) || endsCiscoTime {
		return true
	}
	// It is the host, unless a year or another host comes next.
	next, _ := cutWord(skipSpaces(rest))
	return len(next) == len("2026") && isNumber(next) || startsWithHostAndTag(rest)
}

var capitalBytes = setOf("ABCDEFGHIJKLMNOPQRSTUVWXYZ")

// looksLikeZone reports whether a word is a few capitals, of which the last stands for "time".
func looksLikeZone(word string) bool {
	return len(word) >= 2 && len(word) <= 5 && capitalBytes.hasAll(word) && strings.HasSuffix(word, "T")
}

// isAlsoAWord reports whether a zone's name is one that a host or an app may well have.
func isAlsoAWord(name string) bool {
	switch name {
	case "ACT", "AMT", "ART", "CAT", "COT", "EAT", "ICT", "MET", "PET", "UT", "WAT", "WEST", "WET", "WIT", "Z":
		return true
	}
	return false
}

// readCiscoZone reads any name between the time and its colon. Operators choose these, and no host can stand there.
func (s *stamp) readCiscoZone(text string) (rest string) {
	if s.hasOffset || s.zoneName != "" || at(text, 0) != ' ' || !isLetter(at(text, 1)) {
		return text
	}
	end := 1 + ciscoZoneBytes.span(text[1:])
	_, hasColon := cutColon(text[end:])
	if !hasColon || end > 1+longestZoneName {
		return text
	}
	s.zoneName = text[1:end]
	return text[end:]
}

var ciscoZoneBytes = setOf(alphanumeric + "+-_")
