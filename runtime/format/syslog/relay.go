package syslog

// readRelayed reads the sender's own header, where a relay has put another in front of it. text is what follows the
// relay's time and host. An application's text may start with a time too, so a time alone is not taken for a header.
func (m *Message) readRelayed(text string) {
	// A header with a host and a tag is whole. But Cisco's sequence number and node only look like tags.
	if m.App != "" && !isNumber(m.App) && !isCiscoCard(m.App) {
		return
	}
	var cisco ciscoHeader
	ok := cisco.read(text)
	if ok && cisco.hasTag && (cisco.hasSequence || cisco.stamp.text != "") {
		m.preferStamp(&cisco.stamp)
		cisco.fill(m)
		return
	}
	if m.App != "" {
		return
	}

	inner := Message{isRelayed: true}
	text = inner.readPriority(text)
	hasPriority := inner.Severity != ""
	ok = inner.readHeader(text)
	if !ok || inner.stamp.text == "" || !hasPriority && !inner.namesItsSender() {
		return
	}
	m.preferStamp(&inner.stamp)
	inner.stamp = m.stamp
	if inner.Severity == "" {
		inner.Facility, inner.Severity = m.Facility, m.Severity
	}
	if inner.Host == "" {
		inner.Host = m.Host
	}
	*m = inner
}

// namesItsSender reports whether a header without a priority has enough to tell it from text that starts with a time.
func (m *Message) namesItsSender() bool {
	if m.Host == "" || m.stamp.style == unusual {
		return false
	}
	return m.App != "" || m.stamp.style == traditional && fitOnItsOwn(m.Host) == surelyHost
}

// preferStamp takes the sender's time in place of the relay's, unless it is less certain.
func (m *Message) preferStamp(senders *stamp) {
	if senders.text != "" && senders.certainty() >= m.stamp.certainty() {
		m.stamp = *senders
	}
}
