package syslog

import (
	"slices"
	"strings"
)

// readTagAfterLevel reads the tag at the start of rest, if the word before it stands for the priority.
// BusyBox writes user.info there, F5 info, and ESXi In(166).
func (m *Message) readTagAfterLevel(level, rest string) {
	_, isNumbered := numberedLevel(level)
	isWhole := isNumbered || isFacilityAndSeverity(level)
	if !isWhole && !slices.Contains(severities, level) {
		return
	}
	t, ok := readTag(skipSpaces(rest))
	if ok && (isWhole || t.procID != "") {
		m.setLevel(level)
		m.setTag(t)
	}
}

func isFacilityAndSeverity(word string) bool {
	facility, severity, found := strings.Cut(word, ".")
	return found && severityNamed(severity) != "" && slices.Contains(facilities, facility)
}

// severityMarks are ESXi's names for the severities, in their order.
var severityMarks = strings.Fields("Em Al Cr Er Wa No In Db")

// numberedLevel gives the priority in a word such as In(166), if the letters name its severity.
func numberedLevel(word string) (priority int, ok bool) {
	if at(word, 2) != '(' {
		return 0, false
	}
	priority, digits := leadingNumber(word[3:])
	isPriority := digits > 0 && word[3+digits:] == ")" && priority < len(facilities)*len(severities)
	return priority, isPriority && word[:2] == severityMarks[priority%8]
}

// severityNamed gives the usual name of a severity, or "" for any other word.
func severityNamed(word string) string {
	switch {
	case word == "warn":
		return "warning"
	case slices.Contains(severities, word):
		return word
	}
	return ""
}

// setLevel takes user.info, info or In(166), unless the message has a priority.
func (m *Message) setLevel(level string) {
	if m.Severity != "" {
		return
	}
	priority, isNumbered := numberedLevel(level)
	facility, severity, hasFacility := strings.Cut(level, ".")
	switch {
	case isNumbered:
		m.setPriority(priority)
	case hasFacility:
		m.Facility, m.Severity = facility, severityNamed(severity)
	default:
		m.Severity = level
	}
}

// isLevelWord reports whether a word, in any case, is one by which programs rank their messages.
func isLevelWord(word string) bool {
	var lower [len("informational")]byte
	if len(word) > len(lower) {
		return false
	}
	for i := range len(word) {
		if !isLetter(word[i]) {
			return false
		}
		lower[i] = word[i] | 0x20
	}
	switch string(lower[:len(word)]) {
	case "emerg", "emergency", "panic", "fatal", "alert", "crit", "critical", "severe", "err", "error", "warn", "warning",
		"notice", "info", "information", "informational", "debug", "verbose", "trace", "trivia":
		return true
	}
	return false
}
