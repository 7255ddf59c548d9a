package diag

import "testing"

func TestNearest(t *testing.T) {
	candidates := []string{"watch", "path", "to", "okta_sso", "severity", "source_type"}
	for name, want := range map[string]string{
		"wacth":      "watch",
		"ot":         "to",
		"PATH":       "path",
		"severty":    "severity",
		"sourceType": "source_type",
		"okta":       "okta_sso",
		"brokers":    "",
		"x":          "",
		"":           "",
	} {
		if got, ok := Nearest(name, candidates); got != want || ok != (want != "") {
			t.Errorf("Nearest(%q) = %q, %v; want %q", name, got, ok, want)
		}
	}
}
