package syslog

import "strings"

// evidence says how sure it is, from what came before, that the fields of RFC 5424 follow.
type evidence uint8

const (
	// doubtful fields must show by their own shape what they are.
	doubtful evidence = iota
	// announced fields follow a version and a time as the RFC has them.
	announced
)

// readVersioned reads what follows the version of RFC 5424. Devices also send a version before other headers.
func (m *Message) readVersioned(text string) bool {
	rest, ok := m.stamp.read(text)
	if !ok {
		rest, ok = m.stamp.readEpoch(text)
	}
	if !ok {
		return m.readUntimed(text)
	}
	rest, _ = cutColon(rest)
	rest = skipSpaces(rest)
	sure := doubtful
	if m.stamp.style == rfc3339 {
		sure = announced
	}
	ok = m.readFields(rest, sure)
	if !ok {
		m.stamp.style = traditional // after a version, any time is followed by the host
		m.readHostAndTag(rest)
	}
	return true
}

// readUntimed reads a header that has a hyphen for its time, or a word that cannot be read as one.
func (m *Message) readUntimed(text string) bool {
	word, rest := cutWord(text)
	if word == "-" {
		return m.readFields(skipSpaces(rest), announced)
	}
	if !isDigit(at(word, 0)) {
		return false
	}
	ok := m.readFields(skipSpaces(rest), doubtful)
	if ok {
		m.stamp = stamp{text: word, isUnreadable: true}
	}
	return ok
}

// readFields reads host, app, procid, msgid, structured data and text. If they are not there, it leaves m as it was.
func (m *Message) readFields(text string, sure evidence) bool {
	var fields [4]string
	for i := range fields {
		fields[i], text = cutWord(skipSpaces(text))
		if fields[i] == "" {
			return false
		}
	}
	host, app, procID, msgID := fields[0], fields[1], fields[2], fields[3]
	if isStartOfBody(host) || isStartOfBody(app) {
		return false
	}
	text = afterSpace(text)
	data := text[:structuredLength(text)]
	hasHyphen := at(text, 0) == '-' && endsWord(text, 1)

	isUsualID := procID == "-" || isNumber(procID)
	isTag := strings.HasSuffix(app, ":")
	switch {
	case sure == doubtful:
		hasGap := procID == "-" || msgID == "-"
		isTelling := hasHyphen && hasGap || strings.Contains(data, `="`)
		if !isUsualID || isTag || !isTelling {
			return false
		}
		_, fit := readHost(host, " ")
		if fit == noHost {
			return false
		}
	case isTag && !isUsualID:
		return false
	case data == "" && !hasHyphen:
		// The structured data is missing, or has a grammar of its own, as Check Point's has. It stays in the text.
		if !isUsualID || isTag || msgID != "-" && at(text, 0) != '[' {
			return false
		}
	}

	m.Host = orEmpty(host)
	m.App = orEmpty(app)
	m.ProcID = orEmpty(procID)
	m.MsgID = orEmpty(msgID)
	m.structuredData = data
	switch {
	case hasHyphen:
		m.Text = afterSpace(text[1:])
	case data != "":
		m.Text = afterSpace(text[len(data):])
	default:
		m.Text = text
	}
	if m.App == "" {
		m.takeCiscoTag()
	}
	return true
}

// isStartOfBody reports whether a word opens JSON, CEF or LEEF, whose later words may look like fields by chance.
func isStartOfBody(word string) bool {
	return word[0] == '{' || strings.HasPrefix(word, "CEF:") || strings.HasPrefix(word, "LEEF:")
}

// takeCiscoTag makes Cisco's tag the app, if the text starts with one.
func (m *Message) takeCiscoTag() {
	text, _ := cutColon(m.Text)
	t, ok := readCiscoTag(text)
	if ok {
		m.App, m.Text = t.app, t.text
	}
}
