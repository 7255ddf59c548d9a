package sigma

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

func ruleFor(id, logSource, level string) string {
	return fmt.Sprintf("title: T\nid: %s\nlogsource: {%s}\nlevel: %s\ndetection: {s: x, condition: s}\n", id, logSource, level)
}

func TestChoosingRules(t *testing.T) {
	files := map[string]string{
		"a.yml":        "---\n" + ruleFor("a1", "product: linux, service: auth", "low") + "---\n" + ruleFor("a2", "product: linux", "high") + "---\n",
		"sub/b.yml":    ruleFor("b", "category: proxy", ""),
		"broken.yaml":  strings.Replace(ruleFor("c", "product: app", "low"), "s: x", "s: []", 1) + "---\ncorrelation: {rules: c}",
		"again.other":  ruleFor("b", "category: proxy", "low"),
		"empty.other":  "# nothing\n",
		"notes.other":  "Some words.",
		"second.other": ruleFor("d", "product: app", "low") + "---\nid: e\ntitle: [",
	}
	settings := func(texts ...string) []Setting {
		var list []Setting
		for _, text := range texts {
			list = append(list, Setting{Text: text})
		}
		return list
	}
	withBroken := settings("**/*.{yml,yaml}")
	for _, c := range []struct {
		name    string
		options Options
		want    string
	}{
		{"all", Options{}, "a1 a2 b"},
		{"overlapping globs", Options{Globs: settings("sub/../sub/b.yml", "./**/*.yml")}, "a1 a2 b"},
		{"product", Options{Globs: withBroken, LogSource: LogSource{Product: "linux"}}, "a1 a2"},
		{"service", Options{LogSource: LogSource{Product: "Linux", Service: "auth"}}, "a1"},
		{"level", Options{Globs: withBroken, MinLevel: Setting{Text: "high"}}, "a2 b"},
		{"exclude", Options{Globs: withBroken, Exclude: settings("A2", "c")}, "a1 b"},
		{"broken second document", Options{Globs: settings("second.other"), Exclude: settings("e")}, "d"},
		{"no file", Options{Globs: settings("a.yml", "sub")}, `a1 a2 error: no rule file matches "sub"`},
		{"bad glob", Options{Globs: settings("[")}, `error: cannot list the rule files "[": syntax error in pattern`},
		{"unknown id", Options{Exclude: settings("z")}, `a1 a2 b warning: no rule has the id "z"`},
		{"same id", Options{Globs: settings("sub/*", "again.other")}, `b b warning: two rules have the id "b"`},
		{"empty file", Options{Globs: settings("empty.other")}, "warning: the file holds no rule error: these files hold no rule"},
		{"all excluded", Options{Exclude: settings("a1", "a2", "b")}, "error: `exclude` leaves no rule"},
		{"other log source", Options{LogSource: LogSource{Product: "aix"}}, `error: no rule is for the log source {product: "aix"}`},
		{
			"level too high",
			Options{Globs: settings("a.yml"), MinLevel: Setting{Text: "critical"}},
			`error: no rule has the level "critical" or a higher one`,
		},
		{
			"no rule",
			Options{Globs: settings("notes.other")},
			"error: this is not a Sigma rule, which is a map with `title`, `logsource` and `detection`",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			set, diagnostics := loadFiles(t, c.options, files)
			var words []string
			for _, rule := range set.Rules {
				words = append(words, rule.ID)
			}
			for _, d := range diagnostics {
				words = append(words, string(d.Severity)+": "+d.Message)
			}
			if got := strings.Join(words, " "); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	text := ruleWith("s:", "  a: é", "condition: >", "  s") + "author: [Ann, Bo]\ntags:\n- x.y\nlevel: High\n"
	for name, saved := range map[string]string{
		"plain":   text,
		"CRLF":    strings.ReplaceAll(text, "\n", "\r\n"),
		"CR":      strings.ReplaceAll(text, "\n", "\r"),
		"BOM":     "\ufeff" + text,
		"UTF-16":  encodeUTF16(text, "utf16"),
		"unended": strings.TrimSpace(text),
	} {
		t.Run(name, func(t *testing.T) {
			rule := loadRule(t, saved)
			node := rule.Selections[0].Node
			got := fmt.Sprint(rule.Title, "|", rule.Author, "|", rule.Level, rule.Tags, show(rule, node), node.Test.Pos.Line, node.Test.Pos.Column)
			if want := "T|Ann, Bo|high[x.y]a=<é>6 5"; got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

func TestGuards(t *testing.T) {
	const sysmon = "Channel=<Microsoft-Windows-Sysmon/Operational>"
	for _, c := range []struct {
		source   string
		step     LogSource
		want     string
		warnings int
	}{
		{source: "product: linux, category: process_creation"},
		{source: "product: windows"},
		{source: "product: windows, service: system", want: "Channel=<System>"},
		{source: "product: windows, service: system", step: LogSource{Product: "windows"}, want: "Channel=<System>"},
		{source: "product: windows, service: custom", step: LogSource{Service: "custom"}},
		{source: "product: windows, service: custom", warnings: 1},
		{source: "product: windows, service: system, category: custom", want: "Channel=<System>", warnings: 1},
		{source: "product: windows, category: process_creation", step: LogSource{Category: "process_creation"}},
		{
			source: "product: windows, category: process_creation",
			want:   "or(and(EventID==1/1, " + sysmon + "), and(EventID==4688/4688, Channel=<Security>))",
		},
		{source: "product: windows, category: registry_delete", want: "and(EventID==12/12, " + sysmon + ", not(EventType=<Create>*))"},
		{source: "product: windows, category: file_access", want: "Provider_Name=<Microsoft-Windows-Kernel-File>"},
	} {
		t.Run(c.source, func(t *testing.T) {
			set, diagnostics := loadFiles(t, Options{LogSource: c.step}, map[string]string{"r.yml": ruleFor("r", c.source, "low")})
			if diagnostics.HasErrors() || len(diagnostics) != c.warnings {
				t.Fatalf("got %v", diagnostics)
			}
			if got := show(set.Rules[0], set.Rules[0].Guard); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestFields(t *testing.T) {
	set, _ := loadFiles(t, Options{}, map[string]string{
		"app.yml": ruleWith("s: {a.b|fieldref: c}", "words: x", "condition: s or words"),
		"windows.yml": "title: T\nlogsource: {product: windows, service: security}\n" +
			"detection: {s: {Image: x, Execution_ProcessID: 4, SourceName: y}, condition: s}",
	})
	const pid = "Execution_ProcessID"
	type places struct {
		name  string
		paths [][]string
	}
	var got []places
	for _, field := range set.Fields {
		got = append(got, places{field.Name, field.Paths})
	}
	want := []places{
		{"Channel", [][]string{{"Channel"}, {"System", "Channel"}}},
		{pid, [][]string{{pid}, {"EventData", pid}, {"UserData", pid}, {"System", "Execution", "ProcessID"}}},
		{"Image", [][]string{{"Image"}, {"EventData", "Image"}, {"UserData", "Image"}, {"NewProcessName"}, {"EventData", "NewProcessName"}}},
		{"SourceName", [][]string{
			{"Source Name"}, {"EventData", "Source Name"}, {"SourceName"}, {"EventData", "SourceName"}, {"UserData", "SourceName"},
		}},
		{"a.b", [][]string{{"a.b"}, {"a", "b"}}},
		{"c", [][]string{{"c"}}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestRuleThatMatchesOtherProductsEvents(t *testing.T) {
	for _, c := range []struct {
		condition, otherProduct string
		warnings                int
	}{
		{"not (inside and unset)", "linux", 1},
		{"inside or unset", "linux", 1},
		{"inside and unset", "linux", 0},
		{"not (inside and unset)", "app", 0},
	} {
		_, diagnostics := loadFiles(t, Options{}, map[string]string{
			"a.yml": ruleWith("inside: {ip|cidr: 10.0.0.0/8}", "unset: {user: null}", "condition: "+c.condition),
			"b.yml": ruleFor("b", "product: "+c.otherProduct, "low"),
		})
		if diagnostics.HasErrors() || len(diagnostics) != c.warnings {
			t.Errorf("%s, beside a rule for %s: got %v", c.condition, c.otherProduct, diagnostics)
		}
	}
}
