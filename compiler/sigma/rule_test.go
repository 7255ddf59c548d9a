package sigma

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
)

func TestSelections(t *testing.T) {
	for _, c := range []struct{ yaml, want string }{
		{`{a: x, b: [y, z]}`, `and(a=<x>, or(b=<y>, b=<z>))`},
		{`[{a: x}, {b: y, c: z}]`, `or(a=<x>, and(b=<y>, c=<z>))`},
		{`{a: &v [x, y], b: *v}`, `and(or(a=<x>, a=<y>), or(b=<x>, b=<y>))`},
		{`{a: 'x**y??é'}`, `a=<x>*<y>??<é>`},
		{`{a: 'C:\x\\y\'}`, `a=<C:\x\y\>`},
		{`{a: '\*\?'}`, `a=<*?>`},
		{`{a: '\\*'}`, `a=<\>*`},
		{`{a: '\\\*'}`, `a=<\*>`},
		{`{a: '\\\x\\\\y'}`, `a=<\\x\\y>`},
		{`{a|contains: 'x\'}`, `a=*<x\>*`},
		{`{a|contains: '*x*'}`, `a=*<x>*`},
		{`{a|startswith|cased: X}`, `a=<X>* cased`},
		{`{a|endswith: 10}`, `a=*<10>`},
		{`{a|contains|all: [x, y]}`, `and(a=*<x>*, a=*<y>*)`},
		{`{a: ''}`, `a=`},
		{`{a: [null, 'null']}`, `or(a null, a=<null>)`},
		{`{a: [true, 2024-01-02]}`, `or(a=<true>, a=<2024-01-02>)`},
		{`{a: [1, '1', -1.5, 010]}`, `or(a==1/1, a=<1>, a==-1.5/, a==10/10)`},
		{`{a: 9007199254740993}`, `a==9.007199254740992e+15/9007199254740993`},
		{`{a: 0x1F}`, `or(a==31/31, a=<0x1F>)`},
		{`{a|lt: 1, a|lte: 2, a|gt: '3', a|gte: 4.5}`, `and(a<1/1, a<=2/2, a>3/3, a>=4.5/)`},
		{`{a|neq: [x, 1]}`, `and(not(a null), not(or(a=<x>, a==1/1)))`},
		{`{a|exists: true, b|exists: false}`, `and(a exists, not(b exists))`},
		{`{a|re: '^x\*$', b|re|s|i|m: y}`, `and(a~^x\*$, b~(?ims)y)`},
		{`{a|cidr: [10.1.2.3/8, '::1']}`, `or(a in 10.0.0.0/8, a in ::1/128)`},
		{`{a|fieldref: b, a|fieldref|endswith|cased: c}`, `and(a is b, a ends c cased)`},
		{`{a|fieldref|neq: b}`, `and(not(a null), not(a is b))`},
		{`{a|minute: 1, a|hour|gte: 2, a|day: 3}`, `and(a.minute==1, a.hour>=2, a.day==3)`},
		{`{a|week: 4, a|month: 5, a|year|lt: 6}`, `and(a.week==4, a.month==5, a.year<6)`},
		{`{a|expand: '\%x\%', b: '%y%'}`, `and(a=<%x%>, b=<%y%>)`},
		{`{a|windash: 'x-y - /z'}`, `or(a=<x-y - -z>, a=<x-y - /z>, a=<x-y - –z>, a=<x-y - —z>, a=<x-y - ―z>)`},
		{`{a|windash|all: [-x, y]}`, `and(or(a=<-x>, a=</x>, a=<–x>, a=<—x>, a=<―x>), a=<y>)`},
		{`{a|windash|startswith: '-a -b*-c -d.'}`, `a~(?is)^[-/–—―]a [-/–—―]b.*[-/–—―]c [-/–—―]d\.`},
		{`{a|base64: 'a\*'}`, `a=<YSo=>`},
		{`{a|base64offset|contains: ping}`, `or(a=*<cGluZ>*, a=*<Bpbm>*, a=*<waW5n>*)`},
		{`{a|wide|base64: ab, b|utf16le|base64: ab}`, `and(a=<YQBiAA==>, b=<YQBiAA==>)`},
		{`{a|utf16be|base64: ab, b|utf16|base64: ab}`, `and(a=<AGEAYg==>, b=<//5hAGIA>)`},
		{`{a|wide: ab}`, "a=<a\x00b\x00>"},
		{`[x, 'y*z', 7]`, `or(=*<x>*, =*<y>*<z>*, =*<7>*)`},
		{`x`, `=*<x>*`},
		{`{'|all': [x, y]}`, `and(=*<x>*, =*<y>*)`},
		{`{'|startswith': x, '|re': y}`, `and(=<x>*, ~y)`},
	} {
		t.Run(c.yaml, func(t *testing.T) {
			rule := loadRule(t, ruleWith("s: "+c.yaml, "condition: s"))
			if got := show(rule, rule.Selections[0].Node); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestBase64OffsetsFindTextWhateverIsAroundIt(t *testing.T) {
	for _, text := range []string{"ab", "abc", "abcd", "größer"} {
		for shift := range 6 {
			for _, filler := range []string{"\x00", "\xff"} {
				encoded := base64.StdEncoding.EncodeToString([]byte(strings.Repeat(filler, shift) + text + filler))
				if piece := base64Offsets(text)[shift%3]; !strings.Contains(encoded, piece) {
					t.Errorf("%q after %d bytes: %s lacks %s", text, shift, encoded, piece)
				}
			}
		}
	}
}

func TestConditions(t *testing.T) {
	for _, c := range []struct{ condition, want string }{
		{"a or b1 and not b2", "or(a, and(b1, not(b2)))"},
		{"not a and b1 or b2", "or(and(not(a), b1), b2)"},
		{"not(a or b1)and(b2)", "and(not(or(a, b1)), b2)"},
		{"not not a AND nothing", "and(not(not(a)), nothing)"},
		{"not 1 of b* and a", "and(not(or(b1, b2)), a)"},
		{"all of them", "and(a, b1, b2, nothing)"},
		{"1 of *1", "b1"},
		{"all of n*t*g or 1 of a", "or(nothing, a)"},
		{"1 of _* and _c1", "and(_c1, _c1)"},
		{"[a and b1, b2]", "or(and(a, b1), b2)"},
		{"|\n    a\n    and b1", "and(a, b1)"},
	} {
		t.Run(c.condition, func(t *testing.T) {
			rule := loadRule(t, ruleWith("a: x", "b1: x", "b2: x", "_c1: x", "nothing: x", "condition: "+c.condition))
			if got := show(rule, rule.Condition); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

// Each mistake is one error at its place, which excluding the rule takes away.
func TestMistakes(t *testing.T) {
	selection := func(yaml string) string { return ruleWith("s: "+yaml, "condition: s") }
	condition := func(text string) string { return ruleWith("s: x", "condition: "+text) }
	for _, c := range []struct{ rule, want string }{
		{selection(`{a|contain: x}`), `5:7 unknown modifier "contain"; did you mean "contains"?`},
		{selection(`{a|contains|endswith: x}`), "5:7 the modifier `endswith` cannot follow `contains`"},
		{selection(`{a|base64|wide: x}`), "5:7 the modifier `wide` must come before `base64`"},
		{selection(`{a|i: x}`), "5:7 the modifier `i` needs `re`"},
		{selection(`{a|gt|contains: 1}`), "5:7 the modifier `contains` does not go with `gt`"},
		{selection(`{'|cidr': x}`), "5:7 the modifier `cidr` needs a field's name"},
		{selection(`{é|re: '(?!x)'}`), "5:14 the regular expression cannot run"},
		{selection(`{a|expand: '%hosts%'}`), "5:17 pipec has no values for the placeholder %hosts%"},
		{selection(`{a|cidr: 10.0.0/8}`), `5:15 "10.0.0/8" is not a network`},
		{selection(`{a|gt: NaN}`), `5:13 "NaN" is not a number`},
		{selection(`{a|exists: 2}`), "5:17 `exists` takes true or false"},
		{selection(`{a|fieldref: ''}`), "5:19 `fieldref` needs a field's name"},
		{selection(`{a|base64: 'x*'}`), "5:17 a value that is encoded must have text, and no wildcard"},
		{selection(`{a|base64offset: x}`), "5:23 `base64offset` needs a value of at least two bytes"},
		{selection(`{a|utf16: x}`), "5:16 `utf16` makes bytes that no text holds"},
		{selection(`{a|windash|base64: -a -b -c -d}`), "5:25 with an encoding, `windash` takes at most 3"},
		{selection(`{a|contains: null}`), "5:7 the value is missing"},
		{selection(`{a: {b: c}}`), "5:10 a value must be text"},
		{selection(`&loop [*loop]`), "5:6 a value must be text"},
		{selection(`{a: []}`), `5:7 "a" has an empty list`},
		{selection(`{a: x, a: y}`), `5:13 the key "a" is given twice`},
		{selection(`{<<: {a: x}}`), "5:7 a rule cannot merge maps"},
		{selection(`[]`), `5:3 the selection "s" is empty`},
		{selection(``), `5:3 the selection "s" is empty`},
		{selection(`"C:\Windows"`), "5:1 the rule is not valid YAML"},
		{condition("t"), `6:14 unknown selection "t"`},
		{condition("s*"), "6:14 unknown selection \"s*\"; write `1 of s*`"},
		{condition("1 of t*"), "6:14 `of t*` takes no selection"},
		{condition("2 of them"), `6:14 the condition has "2" where`},
		{condition("1 of"), "6:14 the condition ends where it needs `them`"},
		{condition("s and"), "6:14 the condition ends where it needs a selection's name"},
		{condition("(s"), "6:14 the condition ends where it needs `)`"},
		{condition("s s"), `6:14 the condition has "s" where`},
		{condition("s | count() > 5"), "6:14 pipec does not run aggregations"},
		{condition(strings.Repeat("(", 200)), "6:14 the condition nests more than 100 deep"},
		{ruleWith("s: x"), "5:3 the detection has no `condition`"},
		{ruleWith("condition: s"), "5:14 the detection has no selection"},
		{ruleWith("s: x", "timeframe: 1m", "condition: s"), "6:3 pipec does not run rules that count"},
		{condition("s") + "level: hihg", `7:8 unknown level "hihg"; did you mean "high"?`},
		{"id: r1", "1:1 the rule has no `title`"},
		{"id: r1\ntitle: T", "1:1 the rule has no `logsource`"},
		{"id: r1\ntitle: T\nlogsource: {product: app}", "1:1 the rule has no `detection`"},
		{"id: r1\ncorrelation: {rules: [good]}", "2:1 pipec does not run Sigma correlations"},
		{"id: r1\nfilter: {rules: [good]}", "2:1 pipec does not apply Sigma filters"},
		{"id: r1\naction: global", "2:1 `action` is from Sigma 1"},
	} {
		t.Run(c.want, func(t *testing.T) {
			files := map[string]string{"bad.yml": c.rule, "good.yml": strings.Replace(condition("s"), "r1", "good", 1)}
			set, diagnostics := loadFiles(t, Options{}, files)
			if len(diagnostics) != 1 || !diagnostics.HasErrors() || len(set.Rules) != 1 {
				t.Fatalf("got %d rules, and %v", len(set.Rules), diagnostics)
			}
			d := diagnostics[0]
			got := fmt.Sprintf("%d:%d %s; %s", d.Pos.Line, d.Pos.Column, d.Message, d.Help)
			if !strings.HasPrefix(got, c.want) || !strings.HasSuffix(got, `exclude: ["r1"]`) {
				t.Errorf("got %s", got)
			}
			_, diagnostics = loadFiles(t, Options{Exclude: []Setting{{Text: "r1"}}}, files)
			if len(diagnostics) > 0 {
				t.Errorf("with the rule excluded: %v", diagnostics)
			}
		})
	}
}
