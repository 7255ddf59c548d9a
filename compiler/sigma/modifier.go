package sigma

import (
	"maps"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"
)

// role is what a modifier decides. A key has at most one modifier in each role.
type role uint8

const (
	// roleType says what kind of value the rule gives. Without it, the value is text or a number.
	roleType role = iota
	rolePlace
	roleComparison
	roleWindash
	roleUTF16
	roleBase64
	roleExpand
	roleCased
	roleAll
	roleNeq
	roleIgnoreCase
	roleMultiline
	roleDotAll
	roleCount
)

// roles holds every modifier.
var roles = map[string]role{
	"re": roleType, "cidr": roleType, "exists": roleType, "fieldref": roleType,
	"minute": roleType, "hour": roleType, "day": roleType, "week": roleType, "month": roleType, "year": roleType,
	"contains": rolePlace, "startswith": rolePlace, "endswith": rolePlace,
	"lt": roleComparison, "lte": roleComparison, "gt": roleComparison, "gte": roleComparison,
	"windash": roleWindash,
	"utf16":   roleUTF16, "utf16le": roleUTF16, "utf16be": roleUTF16, "wide": roleUTF16,
	"base64": roleBase64, "base64offset": roleBase64,
	"expand": roleExpand, "cased": roleCased, "all": roleAll, "neq": roleNeq,
	"i": roleIgnoreCase, "ignorecase": roleIgnoreCase,
	"m": roleMultiline, "multiline": roleMultiline,
	"s": roleDotAll, "dotall": roleDotAll,
}

var (
	places      = map[string]Place{"startswith": Start, "endswith": End, "contains": Anywhere}
	comparisons = map[string]Comparison{"lt": Less, "lte": LessOrEqual, "gt": Greater, "gte": GreaterOrEqual}
	timeParts   = map[string]TimePart{"minute": Minute, "hour": Hour, "day": Day, "week": Week, "month": Month, "year": Year}
)

// matcher is a key such as `CommandLine|contains|all`. It turns that key's values into tests.
type matcher struct {
	pos diag.Pos
	// field is empty for keywords.
	field string
	// modifiers holds the key's modifier in each role, or "".
	modifiers [roleCount]string
}

func parseKey(key string, pos diag.Pos) (*matcher, *mistake) {
	words := strings.Split(key, "|")
	m := &matcher{pos: pos, field: words[0]}
	for _, word := range words[1:] {
		role, ok := roles[word]
		switch {
		case !ok:
			return nil, unknownName(pos, "modifier", word, slices.Sorted(maps.Keys(roles)))
		case m.has(role):
			return nil, mistakef(pos, "the modifier `%s` cannot follow `%s`", word, m.modifiers[role])
		case (role == roleWindash || role == roleUTF16) && m.has(roleBase64):
			return nil, mistakef(pos, "the modifier `%s` must come before `%s`", word, m.modifiers[roleBase64])
		}
		m.modifiers[role] = word
	}
	return m, m.checkModifiers()
}

func (m *matcher) has(r role) bool { return m.modifiers[r] != "" }

// checkModifiers refuses modifiers that mean nothing together.
func (m *matcher) checkModifiers() *mistake {
	// The leading modifier decides which others are allowed.
	leading := m.modifiers[roleType]
	allowed := []role{roleType, roleAll, roleNeq}
	_, isTime := timeParts[leading]
	switch {
	case leading == "re":
		allowed = append(allowed, roleIgnoreCase, roleMultiline, roleDotAll, roleExpand)
	case leading == "fieldref":
		allowed = append(allowed, rolePlace, roleCased)
	case leading == "cidr":
		allowed = append(allowed, roleExpand)
	case leading == "exists":
		allowed = []role{roleType}
	case isTime:
		allowed = append(allowed, roleComparison)
	case m.has(roleComparison):
		leading = m.modifiers[roleComparison]
		allowed = append(allowed, roleComparison)
	default:
		allowed = append(allowed, rolePlace, roleWindash, roleUTF16, roleBase64, roleExpand, roleCased)
	}
	for r, word := range m.modifiers {
		switch {
		case word == "" || slices.Contains(allowed, role(r)):
		case leading == "":
			return mistakef(m.pos, "the modifier `%s` needs `re`", word)
		default:
			return mistakef(m.pos, "the modifier `%s` does not go with `%s`", word, leading)
		}
	}
	if m.field == "" && leading != "" && leading != "re" {
		return mistakef(m.pos, "the modifier `%s` needs a field's name", leading)
	}
	return nil
}

// combine joins the nodes of a key's values.
func (m *matcher) combine(values []*Node) *Node {
	op := OpOr
	if m.has(roleAll) {
		op = OpAnd
	}
	node := join(op, values...)
	switch {
	case !m.has(roleNeq):
		return node
	case m.field == "":
		return not(node)
	}
	// Like any other test, neq is false on an absent field.
	return join(OpAnd, not(m.leaf(Test{Kind: KindNull})), not(node))
}

// leaf completes a test with what the key says.
func (m *matcher) leaf(test Test) *Node {
	test.Pos = m.pos
	test.Field = m.field
	test.Cased = m.has(roleCased)
	return leaf(test)
}
