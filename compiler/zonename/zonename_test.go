package zonename

import (
	"strings"
	"testing"
)

func TestEveryZoneThatMayBeSuggestedExists(t *testing.T) {
	for zone := range strings.FieldsSeq(listed) {
		if !Exists(zone) {
			t.Errorf("%s does not exist", zone)
		}
	}
	if Exists("Local") {
		t.Error("the machine's own zone is accepted")
	}
}

func TestNearest(t *testing.T) {
	for name, want := range map[string]string{
		"Europe/Berln": "Europe/Berlin", "new york": "America/New_York", "Asia/Berlin": "Europe/Berlin",
		"CEST": "", "GMT+1": "", "nowhere": "",
	} {
		got, _ := Nearest(name)
		if got != want {
			t.Errorf("%q gives %q, want %q", name, got, want)
		}
	}
}
