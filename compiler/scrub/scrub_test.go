package scrub_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/scrub"
	"github.com/pipec-dev/pipec/internal/programtest"
)

func specWith(t *testing.T, steps, sinkKeys string) *model.Spec {
	t.Helper()
	return programtest.Check(t, programtest.SpecFile(t, `sources: in: driver: "stdin"
pipelines: main: [{from: "in"}, `+steps+`, {to: "out"}]
sinks: out: {driver: "stdout", `+sinkKeys+`}`))
}

func spell(paths []model.Path) string {
	var texts []string
	for _, path := range paths {
		var keys []string
		for _, segment := range path {
			keys = append(keys, map[model.SegmentKind]string{model.Key: segment.Key, model.Every: "*"}[segment.Kind])
		}
		texts = append(texts, strings.Join(keys, "."))
	}
	slices.Sort(texts)
	return strings.Join(slices.Compact(texts), ",")
}

func describe(rules scrub.Rules) string {
	var parts []string
	if rules.Selects {
		parts = append(parts, "only("+spell(rules.Only)+")")
	}
	if rules.Without != nil {
		parts = append(parts, "without("+spell(rules.Without)+")")
	}
	if rules.Overwritten != nil {
		parts = append(parts, "overwritten("+spell(rules.Overwritten)+")")
	}
	if rules.Redactions != nil {
		parts = append(parts, "redacts("+strconv.Itoa(len(rules.Redactions))+")")
	}
	if rules.Withholds {
		parts = append(parts, "withholds")
	}
	return strings.Join(parts, " ")
}

func TestRules(t *testing.T) {
	const toOCSF = `{ocsf: "base_event", map: {time: "t", activity_id: 0, severity_id: 1, message: "m", metadata: product: name: "p"}}`
	for _, test := range []struct{ steps, want string }{
		{`{set: n: "int(n)"}, {rename: b: "a"}`, ""},
		{`{drop: ["a", "b.c", "d[*].e"]}`, "without(a,b.c,d.*.e)"},
		{`{set: a: "null"}`, "without(a)"},
		{`{set: pw: "'***'"}`, "overwritten(pw)"},
		{`{set: pw: "'***'"}, {set: b: "pw"}`, "overwritten(b,pw)"},
		{`{if: "pw != null", then: [{set: pw: "'***'"}]}`, "withholds"},
		{`{set: {pw: "'***'", "a.pw": "'***'"}}, {select: ["pw", "a"]}`, "only(a) overwritten(a.pw)"},
		{`{set: user: "sha256(user)"}`, "withholds"},
		{`{set: id: "sha256(user)"}`, "overwritten(id)"},
		{`{set: pw: value: "none"}`, "overwritten(pw)"},
		{`{if: "env == null", then: [{set: env: "'prod'"}]}`, ""},
		{`{where: "a != '***'"}, {deduplicate: ["sha256(a)"]}, {set: a: "int(a)"}`, ""},
		{`{if: "k == 'a'", then: [{set: pw: value: "[Redacted]"}]}`, "withholds"},
		{`{set: pw: "k == 'a' ? '<hidden>' : pw"}`, "withholds"},
		{`{let: h: "sha256(pw)"}, {set: pw: "$h"}`, "withholds"},
		{`{let: h: "'***'"}, {set: pw: "$h"}`, "overwritten(pw)"},
		{`{rename: p2: "pw"}, {set: p2: "'***'"}`, "overwritten(p2) withholds"},
		{`{merge: "{pw: '***'}"}`, "withholds"},
		{`{set: u: "{pw: sha256(u.pw)}"}`, "withholds"},
		{`{set: h: "this"}, {set: env: "'prod'"}`, ""},
		{`{if: "c == 1", then: [{set: level: "'high'"}]}`, ""},
		{`{summarize: n: "count()", by: ["a"]}, {redact: ["x"]}`, "withholds"},
		{`{drop: ["a[0]"]}`, "withholds"},
		{`{drop: ["a"]}, ` + toOCSF, "without(a)"},
		{toOCSF + `, {redact: ["x"]}`, "redacts(1)"},
		{toOCSF + `, {redact: ["x"], fields: ["message"]}`, "withholds"},
		{toOCSF + `, {drop: ["unmapped.a"]}`, "withholds"},
		{`{drop: ["message"]}, ` + toOCSF + `, {drop: ["message"]}`, "without(message) withholds"},
		{`{drop: ["a[0]", "b[0]"]}, {select: ["a[*].c"]}`, "only(a,a.*.c) withholds"},
		{`{select: ["a.b[*].c", "a"]}`, "only(a,a.b.*.c)"},
		{`{rename: {pw: "a.pw", b: "a"}}, {drop: ["pw"]}`, "without(pw) withholds"},
		{`{set: b: "a"}, {drop: ["a", "c"]}`, "without(c) withholds"},
		{`{set: b: "a.x"}, {drop: ["a.y"]}`, "without(a.y)"},
		{`{drop: ["a.y"]}, {set: b: "a"}`, "without(a.y)"},
		{`{set: b: "this"}, {drop: ["a"]}`, "withholds"},
		{`{drop: ["a"]}, {set: b: "$raw"}`, "withholds"},
		{`{set: t: "a"}, {set: b: "t"}, {drop: ["t"]}`, "without(t)"},
		{`{drop: ["a"]}, {set: n: "int(n)"}`, "without(a) withholds"},
		{`{set: a: "hmac_sha256(a, secret('KEY'))"}`, "withholds"},
		{`{rename: b: "a"}, {redact: ["x"], fields: ["b"]}`, "redacts(1) withholds"},
		{`{where: "a > 1"}, {select: ["a", "b[*].c"]}`, "only(a,b.*.c)"},
		{`{where: "a > 1"}, {select: ["b"]}`, "only(a,b) withholds"},
		{`{where: "source_type == 'x'"}, {select: ["b"]}`, "only(b,source_type)"},
		{`{select: {a: "a", b: 1}}`, "only(a)"},
		{`{select: b: 1}`, "only()"},
		{`{select: b: "len(a)"}`, "only(a) withholds"},
		{`{if: "c == 1", then: [{drop: ["a"]}]}`, "withholds"},
		{`{if: "c == 1", then: [{drop: ["a"]}], else: [{drop: ["a"]}]}`, "without(a)"},
		{`{if: "c == 1", then: [{select: ["a", "c"]}]}`, "withholds"},
		{`{redact: ["x"]}, {drop: ["a"]}, {fork: [{to: "out"}]}`, "without(a) redacts(1)"},
		{`{fork: [{to: "out"}]}, {drop: ["a"]}`, "withholds"},
		{`{fork: [{to: "out"}]}, {redact: ["x"]}`, "withholds"},
		{`{parallel: [{drop: ["a"]}]}`, "without(a)"},
		{`{unroll: "items"}, {drop: ["items.a"]}`, "withholds"},
		{`{summarize: n: "count()", by: ["a"]}, {drop: ["a"]}`, "withholds"},
	} {
		got := describe(scrub.Of(specWith(t, test.steps, "").Pipelines[0].Steps))
		if got != test.want {
			t.Errorf("%s gives %q, want %q", test.steps, got, test.want)
		}
	}
}

func TestASummaryIsScrubbedByTheStepsBehindIt(t *testing.T) {
	steps := specWith(t, `{drop: ["x"]}, {summarize: n: "count()", by: ["a"]}, {drop: ["a"]}`, "").Pipelines[0].Steps
	got := describe(scrub.Of(scrub.After(steps[2].(*model.Summarize), steps)))
	if got != "without(a)" {
		t.Errorf("the rules are %q", got)
	}
}

func TestReadsRaw(t *testing.T) {
	for _, test := range []struct {
		steps, sinkKeys string
		want            bool
	}{
		{`{set: a: "b"}`, `body: "a"`, false},
		{`{set: a: "b"}`, `body: "$raw"`, true},
		{`{fork: [{where: "len($raw) > 1"}, {to: "out"}]}`, "", true},
	} {
		if scrub.Reads(specWith(t, test.steps, test.sinkKeys), model.Raw) != test.want {
			t.Errorf("%s and %s should give %v", test.steps, test.sinkKeys, test.want)
		}
	}
}
