package pattern

import (
	"slices"
	"strings"
)

// Token is a common piece of log lines, which generated code reads with one call. Written out at each use, these
// pieces would be most of a program's code.
type Token struct {
	// Name names a func(s string, i int) int, which gives the end of Source's preferred match at i, or -1.
	Name string
	// Source is a marked expression that says what the functions find.
	Source string
	// Other is for backtracking, and is empty if Source can match in only one way. It names a
	// func(s string, i, end int) int, which takes the end that was last tried and gives the next one to try, or -1.
	Other string
	// Inside, if not empty, lists the bytes that can follow an end that Other gives, as pairs of a range's first and
	// last byte. If what comes after the token in a pattern cannot start with one of them, Other need not be tried.
	Inside string
	// HasCase says that the functions do not apply under (?i).
	HasCase bool
}

const (
	anyOctet    = `(?:25[0-5]|2[0-4]\d|[01]?\d\d?)`
	strictOctet = `(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)`
	dotted      = strictOctet + `(?:\.` + strictOctet + `){3}`
	hextet      = `[[:xdigit:]]{1,4}`
	// An IPv6 address has groups with a colon after them, and past its "::" groups with a colon before them.
	leading, trailing = `(?:` + hextet + `:)`, `(?::` + hextet + `)`
	dottedEnd         = `:` + dotted + `|`
	allDigits         = `\d+(?P<NotBeforeDigit>)`
	hostLabel         = `[[:alnum:]][[:alnum:]-]{0,62}`
)

// Tokens lists every token that a marked expression can name.
var Tokens = []Token{
	{Name: "Number", Source: `(?P<NotInNumber>)[+-]?(?:(?:\d*\.)` + allDigits + `|` + allDigits + `(?P<NotBeforeFraction>))`},
	{Name: "IPv4", Source: `(?P<NotAfterDigit>)(?:` + anyOctet + `\.){3}` + anyOctet + `(?P<NotBeforeDigit>)`},
	{Name: "IPv6", Other: "OtherIPv6", Source: leading + `{7}(?:` + hextet + `|:)` +
		`|` + leading + `{6}(?:` + trailing + `|` + dotted + `|:)` +
		`|` + leading + `{5}(?:` + dottedEnd + trailing + `{1,2}|:)` +
		`|` + leading + `{4}(?:` + trailing + `?` + dottedEnd + trailing + `{1,3}|:)` +
		`|` + leading + `{3}(?:` + trailing + `{0,2}` + dottedEnd + trailing + `{1,4}|:)` +
		`|` + leading + `{2}(?:` + trailing + `{0,3}` + dottedEnd + trailing + `{1,5}|:)` +
		`|` + leading + `(?:` + trailing + `{0,4}` + dottedEnd + trailing + `{1,6}|:)` +
		`|:(?:` + trailing + `{0,5}` + dottedEnd + trailing + `{1,7}|:)`},
	{Name: "Hostname", Other: "OtherHostname", Inside: "-.09AZaz", Source: `(?P<AtWordEdge>)` + hostLabel + `(?:\.` + hostLabel + `)*\.?`},
	{Name: "Clock", Other: "OtherClock", Inside: ",,..::", Source: `(?:2[0-3]|[01]?\d):[0-5]\d:(?:60|[0-5]?\d)(?:[,.:]\d+)?(?P<NotBeforeDigit>)`},
	{Name: "Month", HasCase: true, Source: `(?P<AtWordEdge>)(?:[Aa](?:pr|pril|ug|ugust)|[Dd]e[cz](?:ember)?|[Ff]eb(?:ruary?)?` +
		`|[Jj](?:an(?:uary?)?|un[ei]?|ul[iy]?)|[Mm](?:a[iy]?|[aä]?r(?:ch|z)?)|[Nn]ov(?:ember)?|[Oo][ck]?t(?:ober)?|[Ss]ep(?:tember)?)(?P<AtWordEdge>)`},
}

func afterDigits(s string, i int) int {
	for i < len(s) && isDigit(s[i]) {
		i++
	}
	return i
}

// Number reads all of a decimal number, with any sign and fraction.
func Number(s string, i int) int {
	if !NotInNumber(s, i) {
		return -1
	}
	if byteAt(s, i) == '+' || byteAt(s, i) == '-' {
		i++
	}
	end := afterDigits(s, i)
	if !NotBeforeFraction(s, end) {
		return afterDigits(s, end+1)
	}
	if end == i {
		return -1
	}
	return end
}

// smallNumber reads the digits at i. The end is -1 if there are none, or more than most.
func smallNumber(s string, i, most int) (n, end int) {
	for end = i; isDigit(byteAt(s, end)); end++ {
		if end-i == most {
			return 0, -1
		}
		n = n*10 + int(s[end]-'0')
	}
	if end == i {
		return 0, -1
	}
	return n, end
}

// IPv4 reads four numbers up to 255, with dots between them and no digit on either side.
func IPv4(s string, i int) int {
	if !NotAfterDigit(s, i) {
		return -1
	}
	for octets := 1; ; octets++ {
		n, end := smallNumber(s, i, 3)
		switch {
		case end < 0 || n > 255:
			return -1
		case octets == 4:
			return end
		case byteAt(s, end) != '.':
			return -1
		}
		i = end + 1
	}
}

// Clock reads hours, minutes and seconds, with any fraction.
func Clock(s string, i int) int {
	hour, end := smallNumber(s, i, 2)
	if hour > 23 || byteAt(s, end) != ':' {
		return -1
	}
	minute, next := smallNumber(s, end+1, 2)
	if minute > 59 || next != end+3 || byteAt(s, next) != ':' {
		return -1
	}
	second, end := smallNumber(s, next+1, 2)
	if second > 60 || end < 0 {
		return -1
	}
	separator := byteAt(s, end)
	if (separator == '.' || separator == ',' || separator == ':') && isDigit(byteAt(s, end+1)) {
		return afterDigits(s, end+1)
	}
	return end
}

// OtherClock gives the end without the fraction, or -1 if that has been tried.
func OtherClock(s string, i, end int) int {
	const pastColonAndMinutes = len(":00:")
	seconds := Until(s, i, ':') + pastColonAndMinutes
	whole := afterDigits(s, seconds)
	if whole == end {
		return -1
	}
	return whole
}

var inLabel = NewClass('-', '-', '0', '9', 'A', 'Z', 'a', 'z')

// Hostname reads labels with dots between them, and any dot after them.
func Hostname(s string, i int) int {
	const longestLabel = 63
	if !AtWordEdge(s, i) {
		return -1
	}
	end := -1
	for isLetter(byteAt(s, i)) || isDigit(byteAt(s, i)) {
		limit := min(len(s), i+longestLabel)
		for i < limit && inLabel.bytes[s[i]] {
			i++
		}
		if byteAt(s, i) != '.' {
			return i
		}
		i++
		end = i
	}
	return end
}

// OtherHostname gives an end one byte earlier, since every prefix of a host name is a host name too.
func OtherHostname(_ string, i, end int) int {
	if end-1 == i {
		return -1
	}
	return end - 1
}

// monthEndings has, for each first letter in lower case, what can follow it in the name of a month in English or German.
var monthEndings = [...][]string{
	'a': {"pr", "ug", "pril", "ugust"},
	'd': {"ec", "ez", "ecember", "ezember"},
	'f': {"eb", "ebruary", "ebruar"},
	'j': {"an", "un", "ul", "anuary", "anuar", "une", "uni", "uly", "uli"},
	'm': {"ar", "ay", "ai", "a", "arch", "arz", "är", "ärz", "ärch", "r", "rz", "rch"},
	'n': {"ov", "ovember"},
	'o': {"ct", "kt", "t", "ctober", "ktober", "tober"},
	's': {"ep", "eptember"},
}

// Month reads a word that is the name of a month.
func Month(s string, i int) int {
	letter := int(byteAt(s, i) | 0x20)
	if letter >= len(monthEndings) || !AtWordEdge(s, i) {
		return -1
	}
	for _, ending := range monthEndings[letter] {
		end := i + 1 + len(ending)
		if byteAt(s, i+1) == ending[0] && strings.HasPrefix(s[i+1:], ending) && AtWordEdge(s, end) {
			return end
		}
	}
	return -1
}

// mostIPv6Ends counts an end after each digit of seven groups, three in a last octet, and one after "::".
const mostIPv6Ends = 7*4 + 3 + 1

// IPv6 reads an address without a zone.
func IPv6(s string, i int) int {
	if byteAt(s, afterHextet(s, i)) != ':' {
		return -1
	}
	var room [mostIPv6Ends]int
	ends := appendIPv6Ends(room[:0], s, i)
	if len(ends) == 0 {
		return -1
	}
	return ends[0]
}

// OtherIPv6 gives the end of the next address to try among those that begin at i, or -1.
func OtherIPv6(s string, i, end int) int {
	var room [mostIPv6Ends]int
	ends := appendIPv6Ends(room[:0], s, i)
	next := slices.Index(ends, end) + 1
	if next == len(ends) {
		return -1
	}
	return ends[next]
}

func afterHextet(s string, i int) int {
	end := i
	for end < i+4 && isHex(byteAt(s, end)) {
		end++
	}
	return end
}

// appendIPv6Ends adds the ends of all addresses that begin at i, the preferred one first.
func appendIPv6Ends(ends []int, s string, i int) []int {
	groups := 0
	for ; groups < 7; groups++ {
		end := afterHextet(s, i)
		if end == i || byteAt(s, end) != ':' {
			break
		}
		i = end + 1
	}
	if groups == 0 {
		if byteAt(s, i) != ':' {
			return ends
		}
		i++
	}
	switch {
	case byteAt(s, i) == ':':
		return append(appendEndsAfterGap(ends, s, i, 7-groups), i+1)
	case groups == 6:
		return appendDottedEnds(ends, s, i)
	case groups == 7:
		for end := afterHextet(s, i); end > i; end-- {
			ends = append(ends, end)
		}
	}
	return ends
}

// appendEndsAfterGap reads up to room groups from the second colon of "::", which is at i. An IPv4 address counts as two.
func appendEndsAfterGap(ends []int, s string, i, room int) []int {
	dottedAt := -1
	for ; room > 0 && byteAt(s, i) == ':' && isHex(byteAt(s, i+1)); room-- {
		if room >= 2 {
			dottedAt = i + 1
		}
		last := afterHextet(s, i+1)
		for end := i + 2; end <= last; end++ {
			ends = append(ends, end)
		}
		i = last
	}
	if dottedAt >= 0 {
		// These are the longest ends. They come longest first, and the whole list is reversed below.
		groupEnds := len(ends)
		ends = appendDottedEnds(ends, s, dottedAt)
		slices.Reverse(ends[groupEnds:])
	}
	slices.Reverse(ends)
	return ends
}

// appendDottedEnds reads the IPv4 address that ends an IPv6 address.
func appendDottedEnds(ends []int, s string, i int) []int {
	for range 3 {
		end := afterStrictOctet(s, i)
		if end == i || byteAt(s, end) != '.' {
			return ends
		}
		i = end + 1
	}
	for end := afterStrictOctet(s, i); end > i; end-- {
		ends = append(ends, end)
	}
	return ends
}

// afterStrictOctet passes the most digits that make a number up to 255 without a leading zero.
func afterStrictOctet(s string, i int) int {
	if byteAt(s, i) == '0' {
		return i + 1
	}
	for n := 0; isDigit(byteAt(s, i)); i++ {
		n = n*10 + int(s[i]-'0')
		if n > 255 {
			break
		}
	}
	return i
}
