package sigmadata

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/compiler/sigma"
)

// plain evaluates the model as its comments read, on decoded JSON. It shares no code with the engine.
type plain struct {
	set   *sigma.Set
	event any
	// given holds the fields that are not read from the event.
	given   map[string][]any
	regexes map[string]*regexp.Regexp
}

func (p plain) holds(n *sigma.Node, rule *sigma.Rule) bool {
	if n == nil {
		return true
	}
	switch n.Op {
	case sigma.OpAnd:
		return !slices.ContainsFunc(n.Children, func(child *sigma.Node) bool { return !p.holds(child, rule) })
	case sigma.OpOr:
		return slices.ContainsFunc(n.Children, func(child *sigma.Node) bool { return p.holds(child, rule) })
	case sigma.OpNot:
		return !p.holds(n.Children[0], rule)
	case sigma.OpSelection:
		return p.holds(rule.Selections[n.Selection].Node, rule)
	default:
		return p.passes(n.Test)
	}
}

func (p plain) passes(t *sigma.Test) bool {
	values := p.values(t.Field)
	if t.Kind == sigma.KindExists {
		return len(values) > 0
	}
	if t.Kind == sigma.KindNull {
		return !slices.ContainsFunc(values, func(v any) bool { return v != nil })
	}
	return slices.ContainsFunc(textsOf(values, t.Field == ""), func(text string) bool { return p.passesText(t, text) })
}

func (p plain) values(name string) []any {
	if name == "" {
		return []any{p.event}
	}
	values, isGiven := p.given[name]
	if isGiven {
		return values
	}
	index := slices.IndexFunc(p.set.Fields, func(field sigma.Field) bool { return field.Name == name })
	for _, path := range p.set.Fields[index].Paths {
		values = valuesAt(p.event, path)
		if len(values) > 0 {
			break
		}
	}
	return values
}

func valuesAt(v any, path []string) (values []any) {
	if len(path) == 0 {
		return []any{v}
	}
	switch v := v.(type) {
	case map[string]any:
		member, isThere := v[path[0]]
		if isThere {
			return valuesAt(member, path[1:])
		}
	case []any:
		for _, element := range v {
			values = append(values, valuesAt(element, path)...)
		}
	}
	return values
}

func textsOf(values []any, entersRecords bool) (texts []string) {
	for _, v := range values {
		switch v := v.(type) {
		case string, json.Number, bool:
			texts = append(texts, fmt.Sprint(v))
		case []any:
			texts = append(texts, textsOf(v, entersRecords)...)
		case map[string]any:
			if entersRecords {
				texts = append(texts, textsOf(slices.Collect(maps.Values(v)), true)...)
			}
		}
	}
	return texts
}

func (p plain) matches(expression, text string) bool {
	if p.regexes[expression] == nil {
		p.regexes[expression] = regexp.MustCompile(expression)
	}
	return p.regexes[expression].MatchString(text)
}

func (p plain) passesText(t *sigma.Test, text string) bool {
	flags := map[bool]string{true: "(?s)", false: "(?is)"}[t.Cased]
	switch t.Kind {
	case sigma.KindPattern:
		var expression strings.Builder
		for _, part := range t.Pattern {
			expression.WriteString([]string{sigma.Literal: regexp.QuoteMeta(part.Text), sigma.AnyText: ".*", sigma.AnyChar: "."}[part.Kind])
		}
		return p.matches(flags+"^"+expression.String()+"$", text)
	case sigma.KindRegex:
		return p.matches(t.Regex, text)
	case sigma.KindFieldRef:
		form := []string{sigma.Whole: "^%s$", sigma.Start: "^%s", sigma.End: "%s$", sigma.Anywhere: "%s"}[t.Place]
		return slices.ContainsFunc(textsOf(p.values(t.Other), false), func(other string) bool {
			return p.matches(flags+fmt.Sprintf(form, regexp.QuoteMeta(other)), text)
		})
	case sigma.KindCIDR:
		address, err := netip.ParseAddr(text)
		return err == nil && (t.Network.Contains(address) || t.Network.Contains(address.Unmap()))
	case sigma.KindNumber:
		isHex := t.Compare != sigma.Equal && p.matches(`^0x[0-9a-f]+$`, text)
		return (isHex || p.matches(decimal, text)) && compares(t, text)
	default:
		at, isTime := p.timeOf(text)
		_, week := at.ISOWeek()
		parts := []int{
			sigma.Minute: at.Minute(), sigma.Hour: at.Hour(), sigma.Day: at.Day(),
			sigma.Week: week, sigma.Month: int(at.Month()), sigma.Year: at.Year(),
		}
		return isTime && compares(t, fmt.Sprint(parts[t.TimePart]))
	}
}

const decimal = `^-?\d+(\.\d+)?([eE][-+]?\d+)?$`

// timeOf reads a date, or a count since 1970 in the largest unit that keeps it before the year 5138.
func (p plain) timeOf(text string) (at time.Time, isTime bool) {
	if !p.matches(decimal, text) {
		at, err := time.Parse(time.RFC3339, strings.Replace(text, " ", "T", 1))
		return at, err == nil
	}
	seconds, _ := strconv.ParseFloat(text, 64)
	for seconds >= 1e11 {
		seconds /= 1000
	}
	return time.Unix(int64(seconds), 0).UTC(), seconds >= 0
}

func compares(t *sigma.Test, number string) bool {
	left, _ := new(big.Rat).SetString(number)
	right := new(big.Rat).SetFloat64(t.Number)
	if t.Digits != "" {
		right.SetString(t.Digits)
	}
	order := left.Cmp(right)
	return []bool{
		sigma.Equal: order == 0, sigma.Less: order < 0, sigma.LessOrEqual: order <= 0,
		sigma.Greater: order > 0, sigma.GreaterOrEqual: order >= 0,
	}[t.Compare]
}
