package sigma

import (
	"cmp"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/pipec-dev/pipec/runtime/internal/instant"
	"github.com/pipec-dev/pipec/runtime/lex"
)

// check is a test that is evaluated by itself, and not by a column's search.
type check struct {
	Check
	op    Op
	field int
	// regex is compiled when it is first needed, which for most is never.
	regex  func() *regexp.Regexp
	number float64
}

func newCheck(n *Node) check {
	c := check{op: n.Op, field: n.Index}
	if n.Check != nil {
		c.Check = *n.Check
	}
	source := c.Text
	if n.Op == Regex {
		c.regex = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
	}
	c.number, _ = parseNumber(source)
	return c
}

func (c *check) holds(r *reader) bool {
	switch c.op {
	case Null:
		return !r.field(c.field).hasValue
	case Exists:
		return r.field(c.field).exists
	case Reference:
		return refers(c.Place, c.values(r, c.field), c.values(r, c.Other))
	default:
		return slices.ContainsFunc(c.values(r, c.field), c.holdsFor)
	}
}

// values gives a field's values in the form that the check reads.
func (c *check) values(r *reader, field int) []string {
	if !c.Cased && (c.op == Wildcards || c.op == Reference) {
		return r.folded(field)
	}
	return r.plain(field)
}

func (c *check) holdsFor(text string) bool {
	switch c.op {
	case Wildcards:
		return matchesParts(text, c.Parts)
	case Regex:
		return c.regex().MatchString(text)
	case Network:
		return isInNetwork(text, c.Network)
	case Number:
		isEquality := len(c.Orders) == 1 && c.Orders[0] == 0
		if !isEquality {
			text = hexAsDecimal(text)
		}
		n, isNumber := parseNumber(text)
		return isNumber && slices.Contains(c.Orders, cmp.Or(cmp.Compare(n, c.number), compareDigits(text, c.Text)))
	default:
		n, isTime := partOfTime(text, c.Unit)
		return isTime && slices.Contains(c.Orders, cmp.Compare(float64(n), c.number))
	}
}

// refers reports whether any of texts has any of others at a place: Equals, Starts, Ends or Contains.
func refers(place Op, texts, others []string) bool {
	has := func(text, other string) bool { return text == other }
	switch place {
	case Starts:
		has = strings.HasPrefix
	case Ends:
		has = strings.HasSuffix
	case Contains:
		has = strings.Contains
	default:
	}
	for _, text := range texts {
		for _, other := range others {
			if has(text, other) {
				return true
			}
		}
	}
	return false
}

// matchesParts matches a wildcard pattern, given as Check.Parts. It takes each part between two stars where it first
// occurs. That leaves the most text for the later parts, so no backtracking is needed.
func matchesParts(text string, parts [][]string) bool {
	text, isThere := cutPart(text, parts[0])
	if !isThere || len(parts) == 1 {
		return isThere && text == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		text, isThere = cutThroughPart(text, part)
		if !isThere {
			return false
		}
	}
	return endsWithPart(text, parts[len(parts)-1])
}

// cutPart gives what follows a part at the start of the text.
func cutPart(text string, part []string) (rest string, isThere bool) {
	for i, literal := range part {
		if i > 0 {
			if text == "" {
				return "", false
			}
			_, size := utf8.DecodeRuneInString(text)
			text = text[size:]
		}
		text, isThere = strings.CutPrefix(text, literal)
		if !isThere {
			return "", false
		}
	}
	return text, true
}

// cutThroughPart gives what follows the first place of a part in the text.
func cutThroughPart(text string, part []string) (rest string, isThere bool) {
	for {
		start := strings.Index(text, part[0])
		if start < 0 {
			return "", false
		}
		rest, isThere = cutPart(text[start:], part)
		if isThere || start == len(text) {
			return rest, isThere
		}
		_, size := utf8.DecodeRuneInString(text[start:])
		text = text[start+size:]
	}
}

func endsWithPart(text string, part []string) bool {
	for i, literal := range slices.Backward(part) {
		before, isThere := strings.CutSuffix(text, literal)
		if !isThere || i > 0 && before == "" {
			return false
		}
		_, size := utf8.DecodeLastRuneInString(before)
		text = before[:len(before)-size]
	}
	return true
}

// isInNetwork takes ::ffff:10.0.0.1 as 10.0.0.1 too, since Windows logs addresses so.
func isInNetwork(text string, network netip.Prefix) bool {
	// ParseAddr would allocate an error for "" and "-", which logs often have for no address.
	if len(text) < len("::") {
		return false
	}
	address, err := netip.ParseAddr(text)
	address = address.WithZone("")
	return err == nil && (network.Contains(address) || network.Contains(address.Unmap()))
}

// parseNumber reads decimal text, which unlike JSON may have leading zeros.
func parseNumber(text string) (n float64, isNumber bool) {
	rest, isNumber := cutDigits(strings.TrimPrefix(text, "-"))
	if isNumber && strings.HasPrefix(rest, ".") {
		rest, isNumber = cutDigits(rest[1:])
	}
	if isNumber && len(rest) > 1 && (rest[0] == 'e' || rest[0] == 'E') {
		rest = rest[1:]
		if rest[0] == '+' || rest[0] == '-' {
			rest = rest[1:]
		}
		rest, isNumber = cutDigits(rest)
	}
	if !isNumber || rest != "" {
		return 0, false
	}
	n, _ = strconv.ParseFloat(text, 64) // too large a number gives an infinity, which compares as it should
	return n, true
}

// hexAsDecimal gives the decimal digits of a number such as 0x10, and any other text as it is.
func hexAsDecimal(text string) string {
	if len(text) <= len("0x") || !strings.EqualFold(text[:len("0x")], "0x") {
		return text
	}
	n, err := strconv.ParseUint(text[len("0x"):], 16, 64)
	if err != nil {
		return text
	}
	return strconv.FormatUint(n, 10)
}

func cutDigits(text string) (rest string, hasAny bool) {
	n := 0
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return text[n:], n > 0
}

// compareDigits orders two integers that are the same as floats. It gives 0 for any other numbers.
func compareDigits(a, b string) int {
	isNegative := a[0] == '-'
	a, b = strings.TrimLeft(a, "-0"), strings.TrimLeft(b, "-0")
	if strings.ContainsAny(a, ".eE") || strings.ContainsAny(b, ".eE") {
		return 0
	}
	order := cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
	if isNegative {
		return -order
	}
	return order
}

// readTime reads a count since 1970 in any unit, as UTC, or a date and a clock as they are written, with a T or a
// space between them.
func readTime(text string) (t time.Time, isTime bool) {
	_, isCount := parseNumber(text)
	if isCount {
		var room [32]byte
		seconds, _ := parseNumber(lex.View(instant.AppendSeconds(room[:0], text)))
		return time.Unix(int64(seconds), 0).UTC(), seconds >= 0 && seconds < 1e11
	}
	layout := "2006-01-02T15:04"
	if len(text) < len(layout) {
		return t, false
	}
	if text[len(time.DateOnly)] == ' ' {
		layout = "2006-01-02 15:04"
	}
	t, err := time.Parse(layout, text[:len(layout)])
	return t, err == nil
}

func partOfTime(text string, unit Unit) (n int, isTime bool) {
	t, isTime := readTime(text)
	switch unit {
	case Minute:
		n = t.Minute()
	case Hour:
		n = t.Hour()
	case Day:
		n = t.Day()
	case Week:
		_, n = t.ISOWeek()
	case Month:
		n = int(t.Month())
	case Year:
		n = t.Year()
	}
	return n, isTime
}
