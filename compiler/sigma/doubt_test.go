package sigma

import (
	"fmt"
	"strings"
	"testing"
)

func TestSlipsAreReportedAtTheirLine(t *testing.T) {
	with := func(field string) string { return ruleWith("s:", "  "+field, "condition: s") }
	for text, want := range map[string]string{
		with("f|hour: 25"):                              "6 warning: no time has the hour 25",
		with("f|hour|lt: 24"):                           "",
		with("f|wide: ab"):                              "6 warning: `wide` alone",
		with("f|base64offset: abc"):                     "6 warning: `base64offset` gives pieces",
		with("f|wide|base64offset|contains: abc"):       "",
		with("f: *a"):                                   "6 error: the rule is not valid YAML",
		ruleWith("s: x", "t: y", "condition: s"):        `6 warning: the condition does not use the selection "t"`,
		ruleFor("r", "prodcut: app, service: x", "low"): `3 warning: the key "prodcut"`,
	} {
		files := map[string]string{"r.yml": text, "sound.yml": ruleFor("sound", "product: app", "low")}
		_, diagnostics := loadFiles(t, Options{LogSource: LogSource{Product: "app"}}, files)
		got := ""
		for _, d := range diagnostics {
			got += fmt.Sprintf("%d %s: %s", d.Pos.Line, d.Severity, d.Message)
		}
		if !strings.HasPrefix(got, want) || want == "" && got != "" {
			t.Errorf("got %q, want %q, for\n%s", got, want, text)
		}
	}
}
