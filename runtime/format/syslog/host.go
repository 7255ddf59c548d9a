package syslog

import "strings"

// hostFit says how well the word after the time fits as the host.
type hostFit uint8

const (
	noHost hostFit = iota
	// hostBeforeTag is a word that is the host only if a tag follows it.
	hostBeforeTag
	surelyHost
)

var (
	hostBytes    = setOf(alphanumeric + "._-/@").andNonASCII()
	oddHostBytes = setOf(alphanumeric + "._-/@,+$&#~'").andNonASCII()
	markBytes    = setOf("._-/@")
	addressBytes = setOf(decimals + "abcdefABCDEF:.")
	ipv4Bytes    = setOf(decimals + ".")
)

// readHost gives the host that the word after the time stands for. rest is what follows the word.
func readHost(word, rest string) (string, hostFit) {
	if word == "" || rest == "" {
		return "", noHost
	}
	if hostBytes.hasAll(word) {
		switch {
		case word == "-":
			return word, surelyHost
		case !startsLikeName(word) || isLevelWord(word) || isRepeatNotice(word, rest):
			return "", noHost
		case word[0] == '/' || isNumber(word):
			return word, hostBeforeTag
		}
		return word, surelyHost
	}
	if isIPv6(word) {
		return word, surelyHost
	}
	if word[0] == '[' && word[len(word)-1] == ']' && isAddress(word[1:len(word)-1]) {
		return word[1 : len(word)-1], surelyHost
	}
	name, hasColon := strings.CutSuffix(word, ":")
	if hasColon && (isAddress(name) || isHostName(name) && startsWithFirewallTag(skipSpaces(rest))) {
		return name, surelyHost
	}
	mayBeTag := hasColon && !strings.Contains(name, ",")
	if !mayBeTag && isOddHost(name) {
		return name, hostBeforeTag
	}
	return "", noHost
}

// readNexusHost is readHost for the name and colon that NX-OS may put between its time and Cisco's tag.
func readNexusHost(word, rest string) (string, hostFit) {
	name, hasColon := strings.CutSuffix(word, ":")
	if hasColon && isHostName(name) && ciscoTagLength(skipSpaces(rest)) > 0 {
		return name, surelyHost
	}
	return "", noHost
}

// startsLikeName is false for the likes of --- and --MARK--. It is true for _gateway and Java's /192.0.2.1.
func startsLikeName(word string) bool {
	marks := markBytes.span(word)
	return marks < len(word) && (marks == 0 || word[0] == '_' || word[0] == '/')
}

// isRepeatNotice reports whether a word starts what a syslog daemon writes in place of equal messages.
func isRepeatNotice(word, rest string) bool {
	return word == "last" && strings.HasPrefix(rest, " message repeated ") || word == "message" && strings.HasPrefix(rest, " repeated ")
}

// isOddHost reports whether a word is (none), a MAC address, an address with a port, or a name with unusual
// marks in it, such as Ubiquiti's name,address,version.
func isOddHost(word string) bool {
	if word == "(none)" {
		return true
	}
	if addressBytes.hasAll(word) {
		return strings.Count(word, ":") == 5 || strings.Count(word, ".") == 3
	}
	return oddHostBytes.hasAll(word) && hostBytes[word[0]] && startsLikeName(word) && !strings.HasSuffix(word, ",")
}

// fitOnItsOwn rates a word as a host by its shape alone. It is for a word after a time that may be the start of a
// program's own text. A word of only letters then counts only if a tag follows it.
func fitOnItsOwn(word string) hostFit {
	if letterBytes.hasAll(word) {
		return hostBeforeTag
	}
	return surelyHost
}

func isHostName(word string) bool {
	return word == "-" || hostBytes.hasAll(word) && startsLikeName(word) && !isNumber(word) && !isLevelWord(word)
}

func isAddress(word string) bool {
	return isIPv6(word) || ipv4Bytes.hasAll(word) && strings.Count(word, ".") == 3
}

// isIPv6 goes by the shape alone, since netip allocates for each word that it refuses.
func isIPv6(word string) bool {
	address := word[:addressBytes.span(word)]
	scope, hasScope := strings.CutPrefix(word[len(address):], "%")
	if !hasScope && scope != "" || !hostBytes.hasAll(scope) || strings.Contains(address, ":::") {
		return false
	}
	if strings.HasSuffix(address, ":") && !strings.HasSuffix(address, "::") {
		return false
	}
	return strings.Contains(address, "::") || strings.Count(address, ":") == 7
}
