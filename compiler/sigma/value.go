package sigma

import (
	"math"
	"math/big"
	"net/netip"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pipec-dev/pipec/compiler/diag"
)

// placeholder finds %name%, unless a backslash is before it.
var placeholder = regexp.MustCompile(`(?:^|[^\\])(%[^%]*[^%\\]%)`)

// value gives the node for one of a key's values, which is at pos.
func (m *matcher) value(value *yaml.Node, pos diag.Pos) (*Node, *mistake) {
	if value.Kind != yaml.ScalarNode {
		return nil, mistakef(pos, "a value must be text, a number, a boolean or null").
			withHelp("name a nested field with dots, as in `user.name: root`, and put text with brackets in single quotes")
	}
	if isNull(value) {
		if m.field == "" || !m.isPlain() {
			return nil, mistakef(m.pos, "the value is missing").withHelp("null goes only with a field's name, without modifiers")
		}
		return m.leaf(Test{Kind: KindNull}), nil
	}
	text := value.Value
	if m.has(roleExpand) {
		if found := placeholder.FindStringSubmatch(text); found != nil {
			return nil, mistakef(pos, "pipec has no values for the placeholder %s", found[1]).
				withHelp("write your values in its place, and remove |expand")
		}
		text = strings.ReplaceAll(text, `\%`, "%")
	}
	switch m.modifiers[roleType] {
	case "re":
		return m.regex(text, pos)
	case "cidr":
		return m.network(text, pos)
	case "exists":
		return m.exists(value, pos)
	case "fieldref":
		if text == "" {
			return nil, mistakef(pos, "`fieldref` needs a field's name")
		}
		return m.leaf(Test{Kind: KindFieldRef, Other: text, Place: places[m.modifiers[rolePlace]]}), nil
	}
	if m.has(roleType) || m.has(roleComparison) {
		return m.comparison(text, pos)
	}
	isNumber := value.ShortTag() == "!!int" || value.ShortTag() == "!!float"
	if isNumber && m.field != "" && m.isPlain() {
		return m.equalNumber(text), nil
	}
	return m.text(text, pos)
}

// isPlain reports whether the key compares the whole field with the value as it is.
func (m *matcher) isPlain() bool {
	return !m.has(roleType) && !m.has(rolePlace) && !m.has(roleComparison) && !m.has(roleUTF16) && !m.has(roleBase64)
}

func (m *matcher) regex(text string, pos diag.Pos) (*Node, *mistake) {
	_, err := regexp.Compile(text)
	if err != nil {
		reason := strings.TrimPrefix(err.Error(), "error parsing regexp: ")
		return nil, mistakef(pos, "the regular expression cannot run: %s", reason).
			withHelp("Sigma has no look-around or back-references; to rule text out, use a second selection and `not`")
	}
	flags := ""
	for _, r := range []role{roleIgnoreCase, roleMultiline, roleDotAll} {
		if m.has(r) {
			flags += regexFlags[r]
		}
	}
	if flags != "" {
		text = "(?" + flags + ")" + text
	}
	return m.leaf(Test{Kind: KindRegex, Regex: text}), nil
}

var regexFlags = map[role]string{roleIgnoreCase: "i", roleMultiline: "m", roleDotAll: "s"}

// network reads a CIDR range. An address alone is a range of one.
func (m *matcher) network(text string, pos diag.Pos) (*Node, *mistake) {
	address, err := netip.ParseAddr(text)
	if err == nil {
		return m.leaf(Test{Kind: KindCIDR, Network: netip.PrefixFrom(address, address.BitLen())}), nil
	}
	network, err := netip.ParsePrefix(text)
	if err != nil {
		return nil, mistakef(pos, "%q is not a network", text).withHelp("write one like 10.0.0.0/8 or fe80::/10")
	}
	return m.leaf(Test{Kind: KindCIDR, Network: network.Masked()}), nil
}

func (m *matcher) exists(value *yaml.Node, pos diag.Pos) (*Node, *mistake) {
	var mustExist bool
	err := value.Decode(&mustExist)
	if err != nil {
		return nil, mistakef(pos, "`exists` takes true or false, without quotes")
	}
	node := m.leaf(Test{Kind: KindExists})
	if !mustExist {
		return not(node), nil
	}
	return node, nil
}

// comparison compares the field, or a part of the time in it, with a number.
func (m *matcher) comparison(text string, pos diag.Pos) (*Node, *mistake) {
	test, ok := parseNumber(text)
	if !ok {
		return nil, mistakef(pos, "%q is not a number", text)
	}
	test.Compare = comparisons[m.modifiers[roleComparison]]
	if m.has(roleType) {
		test.Kind = KindTime
		test.TimePart = timeParts[m.modifiers[roleType]]
	}
	return m.leaf(test), nil
}

// equalNumber matches a number by its value. One in hex also matches as it is written, since Windows logs it so.
func (m *matcher) equalNumber(text string) *Node {
	asWritten := m.leaf(Test{Kind: KindPattern, Pattern: parsePattern(text)})
	test, ok := parseNumber(text)
	switch {
	case !ok:
		return asWritten
	case isHex(text):
		return join(OpOr, m.leaf(test), asWritten)
	}
	return m.leaf(test)
}

// parseNumber gives the test for being equal to a finite number. A leading zero does not make it octal.
func parseNumber(text string) (Test, bool) {
	base := 10
	if isHex(text) {
		base = 0 // takes the base from the prefix
	}
	if integer, ok := new(big.Int).SetString(text, base); ok {
		number, _ := integer.Float64()
		return Test{Kind: KindNumber, Number: number, Digits: integer.String()}, !math.IsInf(number, 0)
	}
	number, err := strconv.ParseFloat(text, 64)
	return Test{Kind: KindNumber, Number: number}, err == nil && !math.IsInf(number, 0) && !math.IsNaN(number)
}

func isHex(text string) bool { return strings.HasPrefix(strings.ToLower(text), "0x") }
