package syslog

import "strings"

// ciscoHeader is the header of Cisco's systems. Each part ends in a colon, and any may be missing:
//
//	sequence: host: sequence: node:time zone: process: %FACILITY-5-MNEMONIC: text
type ciscoHeader struct {
	hasSequence, hasTag bool
	host                string
	// process is the task of a wireless controller, or the name[id] of IOS XR.
	process string
	stamp   stamp
	tag     tag
}

// mostCiscoParts is how many parts may come before the time.
const mostCiscoParts = 5

var (
	ciscoTagBytes = setOf(alphanumeric + "_-.")
	uptimeBytes   = setOf(decimals + ":.ywdh")
)

// read reports whether the text starts with such a header. That takes Cisco's tag, or a sequence number and a time.
func (h *ciscoHeader) read(text string) bool {
	for range mostCiscoParts + 1 {
		h.tag, h.hasTag = readCiscoTag(text)
		if h.hasTag {
			return true
		}
		rest, ok := h.readTime(text)
		if ok {
			h.readAfterTime(rest)
			return h.hasTag || h.hasSequence
		}
		text, ok = h.readPart(text)
		if !ok {
			break
		}
	}
	return false
}

// readPart reads one of the parts that come before the time.
func (h *ciscoHeader) readPart(text string) (rest string, ok bool) {
	word, _ := cutWord(text)
	word = strings.TrimSuffix(word, ":")
	if !isIPv6(word) {
		word, _, _ = strings.Cut(word, ":")
	}
	rest, hasColon := cutColon(text[len(word):])
	rest = skipSpaces(rest)
	switch {
	case word == "":
		return rest, hasColon
	case isNumber(word):
		h.hasSequence = h.hasSequence || hasColon
		return rest, hasColon
	case isCiscoNode(word):
		return rest, hasColon
	case word[0] == '*' && h.process == "":
		h.process = word[1:]
		return rest, hasColon
	case h.host != "" || !isHostName(word) && !isIPv6(word):
		return "", false
	}
	h.host = word
	if hasColon || ciscoTagLength(rest) > 0 {
		return rest, true
	}
	node, _, _ := strings.Cut(rest[:min(len(rest), longestWord)], ":")
	return rest, isCiscoNode(node)
}

// isCiscoNode reports whether a word names a card of IOS XR, as RP/0/RSP0/CPU0 does.
func isCiscoNode(word string) bool { return strings.Count(word, "/") >= 2 && hostBytes.hasAll(word) }

// isCiscoCard is isCiscoNode for a word that may as well be an app, such as /usr/sbin/cron or postfix/in/smtpd.
func isCiscoCard(word string) bool {
	_, rest, _ := strings.Cut(word, "/")
	return isCiscoNode(word) && isDigit(at(rest, 0))
}

// readTime reads a time or an uptime, and the colon after it.
func (h *ciscoHeader) readTime(text string) (rest string, ok bool) {
	rest, ok = h.stamp.read(text)
	if ok {
		rest = h.stamp.readCiscoZone(rest)
		h.stamp.text = strings.TrimLeft(text[:len(text)-len(rest)], "*.")
		rest, ok = cutColon(rest)
		if !ok {
			h.stamp = stamp{}
		}
		return rest, ok
	}
	length := uptimeBytes.span(text)
	uptime, hasColon := strings.CutSuffix(text[:length], ":")
	if !hasColon || !isUptime(uptime) {
		return "", false
	}
	h.stamp = stamp{text: uptime, isUnreadable: true}
	return skipSpaces(text[length:]), true
}

// isUptime reports whether text of uptimeBytes is like 00:01:07, 3d04h or 2w5d.
func isUptime(text string) bool {
	if !isDigit(at(text, 0)) {
		return false
	}
	return at(text, 2) == ':' && at(text, 5) == ':' || len(text) >= len("1w2d") && isLetter(text[len(text)-1])
}

func (h *ciscoHeader) readAfterTime(text string) {
	h.tag, h.hasTag = readCiscoTag(text)
	if h.hasTag {
		return
	}
	first, ok := readTag(text)
	if !ok {
		h.tag = tag{text: text}
		return
	}
	second, ok := readCiscoTag(first.text)
	if !ok || h.process != "" {
		h.tag = first
		return
	}
	h.process = strings.TrimRight(text[:len(text)-len(first.text)], ": \t")
	h.tag = second
	h.hasTag = true
}

// fill gives a message all that the header has, but for its time.
func (h *ciscoHeader) fill(m *Message) {
	m.setTag(h.tag)
	if h.host != "" {
		m.Host = orEmpty(h.host)
	}
	if m.ProcID == "" {
		m.ProcID = h.process
	}
}

// ciscoTagLength gives the length of a tag such as %SYS-5-CONFIG_I at the start of a text, or 0.
func ciscoTagLength(text string) int {
	if at(text, 0) != '%' {
		return 0
	}
	length := 1 + ciscoTagBytes.span(text[1:min(len(text), longestTag)])
	if at(text, length) != ':' && !endsWord(text, length) {
		return 0
	}
	for i := len("%A"); i+len("-5-") < length; i++ {
		if text[i] == '-' && isDigit(text[i+1]) && text[i+2] == '-' {
			return length
		}
	}
	return 0
}

// startsWithFirewallTag reports whether a text starts with a tag that ends in a number, as %ASA-6-302013 does.
// Cisco's firewalls write those, and never name a process before them.
func startsWithFirewallTag(text string) bool {
	name := text[:ciscoTagLength(text)]
	number := name[strings.LastIndexByte(name, '-')+1:]
	return len(number) >= len("302013") && isNumber(number)
}

func readCiscoTag(text string) (t tag, ok bool) {
	length := ciscoTagLength(text)
	if length == 0 {
		return tag{}, false
	}
	rest := text[length:]
	if strings.HasPrefix(rest, " :") {
		rest = rest[1:]
	}
	return tag{app: text[:length], text: afterSpace(strings.TrimPrefix(rest, ":"))}, true
}
