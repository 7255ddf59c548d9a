package e2e_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

// routingRule is a rule as a spec has it.
type routingRule struct{ field, kind, text string }

func (r routingRule) takes(text string) bool {
	switch r.kind {
	case "contains":
		return strings.Contains(text, r.text)
	case "regex":
		return regexp.MustCompile(r.text).MatchString(text)
	}
	return strings.HasPrefix(text, r.text)
}

func TestManyRoutingRulesKeepTheirOrder(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 0))
	word := func(length int) string {
		letters := make([]rune, length)
		for i := range letters {
			letters[i] = []rune(`abcAé-`)[random.IntN(6)]
		}
		return string(letters)
	}
	// Both fields have enough rules to be searched, and those of other kinds lie in between.
	var rules []routingRule
	var spec strings.Builder
	for i := range 90 {
		rule := routingRule{field: []string{"x", "y"}[random.IntN(2)], kind: "contains", text: word(4)}
		// The build refuses a rule that an earlier one hides.
		for slices.ContainsFunc(rules, func(earlier routingRule) bool { return earlier.text == rule.text }) {
			rule.text = word(4)
		}
		switch {
		case i == 85:
			rule.kind, rule.text = "regex", `^.{3}$`
		case i%3 == 0:
			rule.kind, rule.text = "regex", fmt.Sprintf([]string{"%s.+%s$", "(?i)%s%s", "^(%sa|b%s)"}[random.IntN(3)], word(2), word(2))
		case i%10 == 1:
			rule.kind = "prefix"
		}
		rules = append(rules, rule)
		fmt.Fprintf(&spec, "{match_field: %q, match_type: %q, match_value: %q, source_type: \"t%d\"},\n", ".message."+rule.field, rule.kind, rule.text, i)
	}
	p := Build(t, `sources: in: {driver: "stdin", routing: {default: "none", rules: [`+spec.String()+`]}}
pipelines: a: [{from: "in"}, {select: ["source_type"]}, {to: "out"}]
sinks: out: driver: "stdout"`)
	var input strings.Builder
	var want []string
	for range 500 {
		fields := map[string]string{"x": word(random.IntN(20)), "y": word(random.IntN(20))}
		fmt.Fprintf(&input, "{\"x\":%q,\"y\":%q}\n", fields["x"], fields["y"])
		sourceType := "none"
		for i, rule := range rules {
			if rule.takes(fields[rule.field]) {
				sourceType = fmt.Sprint("t", i)
				break
			}
		}
		want = append(want, fmt.Sprintf(`{"source_type":%q}`, sourceType))
	}
	run := p.Run(strings.NewReader(input.String() + "{}\n"))
	run.Expect(0)
	Equal(t, run.Lines(), append(want, `{"source_type":"none"}`))
}
