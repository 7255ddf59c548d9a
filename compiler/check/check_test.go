package check_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/pipec-dev/pipec/compiler/check"
	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/explain"
)

func diagnose(t *testing.T, path string) diag.List {
	t.Helper()
	_, diags, err := check.Path(path, nil)
	if err != nil {
		t.Fatal(err)
	}
	return diags
}

// A mark says what must be reported on its line: the severity, the code, the text at the caret, and a
// phrase of the message or the help. After an arrow comes text that the line has once the fix is applied.
var mark = regexp.MustCompile("// (error|warning) ([a-z-]+)(?: at `(.*?)`)?(?: \"(.*?)\")?(?: → (.*))?$")

func TestMarkedSpecs(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.cue")
	if len(paths) == 0 {
		t.Fatal("no specs")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, _ := diag.ReadSource(path)
			diags := diagnose(t, path)
			for i, line := range strings.Split(text, "\n") {
				want := mark.FindStringSubmatch(line)
				if want == nil {
					continue
				}
				found := slices.IndexFunc(diags, func(d diag.Diagnostic) bool {
					return d.Pos.Line == i+1 && string(d.Severity) == want[1] && string(d.Code) == want[2] &&
						strings.HasPrefix(line[d.Pos.Column-1:], want[3]) && strings.Contains(d.Message+"\n"+d.Help, want[4])
				})
				if found < 0 {
					t.Errorf("line %d lacks %s", i+1, want[0])
					continue
				}
				diags = slices.Delete(diags, found, found+1)
			}
			if len(diags) > 0 {
				var rendered strings.Builder
				_ = diags.WriteText(&rendered, false)
				t.Errorf("unexpected:\n%s", rendered.String())
			}
		})
	}
}

func TestEverydayVariantsOfASpecGiveTheSameFinding(t *testing.T) {
	const clean = `// Журнал
sources: in: driver: "stdin"

pipelines: a: [{from: "in"}, {set: 名前: "lowr('é')"}, {to: "out"}]
sinks: out: driver: "stdout"
`
	finding := func(text string) string {
		path := filepath.Join(t.TempDir(), "spec.cue")
		err := os.WriteFile(path, []byte(text), 0o600)
		if err != nil {
			t.Fatal(err)
		}
		var rendered strings.Builder
		_ = diagnose(t, path).WriteText(&rendered, false)
		return strings.ReplaceAll(rendered.String(), path, "")
	}
	want := finding(clean)
	if !strings.Contains(want, "error[unknown-name]") {
		t.Fatal(want)
	}
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	for _, text := range []string{"\ufeff" + crlf, wide, strings.ReplaceAll(clean, "\n", "\r"), strings.TrimSpace(clean)} {
		if got := finding(text); got != want {
			t.Errorf("%q gives\n%swant\n%s", text, got, want)
		}
	}
}

func TestTheManualsExampleOfEachCodeGivesOnlyThatCode(t *testing.T) {
	if len(explain.Codes()) != 20 {
		t.Errorf("the page has the codes %v", explain.Codes())
	}
	for _, code := range explain.Codes() {
		page, _ := explain.Code(code)
		_, example, _ := strings.Cut(page, "```cue\n")
		example, _, _ = strings.Cut(example, "```")
		path := filepath.Join(t.TempDir(), "spec.cue")
		err := os.WriteFile(path, []byte(example), 0o600)
		if err != nil {
			t.Fatal(err)
		}
		if diags := diagnose(t, path); len(diags) != 1 || string(diags[0].Code) != code {
			t.Errorf("%s: got %+v", code, diags)
		}
	}
}

// BenchmarkLargeSpec has a chain of pipelines with a side branch each, and four rules for each pipeline.
func BenchmarkLargeSpec(b *testing.B) {
	for _, pipelines := range []int{500, 5000} {
		var spec strings.Builder
		spec.WriteString("sinks: out: driver: \"stdout\"\nsources: in: {driver: \"stdin\", routing: {default: \"other\", rules: [\n")
		for i := range 4 * pipelines {
			fmt.Fprintf(&spec, "{match_field: \".message.kind\", match_type: %q, match_value: \"k%d-%s\", source_type: \"t%[2]d\"},\n",
				[]string{"exact", "prefix", "contains", "regex"}[i%4], i, []string{"", "", "", "[a-z]+x"}[i%4])
		}
		spec.WriteString("]}}\npipelines: first: [{from: \"in\"}, {publish: \"t0\"}]\ntopics: t0: {}\n")
		for i := range pipelines {
			fmt.Fprintf(&spec, "pipelines: p%d: [{subscribe: \"t%[1]d\"}, {where: \"source_type != 't%[1]d' and n > 1\"}, {set: {f%[1]d: \"n + 1\"}}, {fork: [{to: \"out\"}]}, {publish: \"t%d\"}]\ntopics: t%[2]d: discard: true\n", i, i+1)
		}
		path := filepath.Join(b.TempDir(), "spec.cue")
		err := os.WriteFile(path, []byte(spec.String()), 0o600)
		if err != nil {
			b.Fatal(err)
		}
		b.Run(fmt.Sprint(pipelines), func(b *testing.B) {
			for b.Loop() {
				_, diags, err := check.Path(path, nil)
				if err != nil || len(diags) > 0 {
					b.Fatal(diags, err)
				}
			}
		})
	}
}
