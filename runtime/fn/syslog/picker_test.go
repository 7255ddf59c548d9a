package syslog

import (
	"testing"

	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

func TestThePickerAgreesWithParse(t *testing.T) {
	wanted := []scan.Path{
		{}, {""}, {"timestamp"}, {"timestamp_text"}, {"facility"}, {"severity"}, {"host"}, {"app"}, {"procid"}, {"msgid"},
		{"structured_data"}, {"message"}, {"unknown"},
	}
	zone := value.String("Europe/Berlin")
	picker, quietPicker := NewPicker(wanted, zone), NewPickerOrNull(wanted, zone)
	var c value.Context
	for _, line := range []value.Value{
		value.String(`<38>1 2026-03-01T10:00:00.5+02:00 web sshd 7 ID1 [a@1 b="c"] say "hi"`),
		value.String("Mar  1 10:00:00 web\xff cron: \xff"),
		value.String("<13>Feb 30 10:00:00 web cron:"),
		value.String("no header"),
		value.Int(1),
		value.Null(),
	} {
		whole := Parse(&c, line, zone)
		failure := c.TakeFailure()
		for p, wantedFailure := range map[*Picker]string{picker: failure, quietPicker: ""} {
			parts := p.Pick(&c, line)
			gotFailure := c.TakeFailure()
			if gotFailure != wantedFailure || parts[0] != whole || parts[1].Exists() != whole.Exists() {
				t.Errorf("%v: got %v and the failure %q", line, parts[:2], gotFailure)
			}
			for i := 2; i < len(wanted); i++ {
				got, want := c.Encode(parts[i]), c.Encode(whole.Field(wanted[i][0]))
				if got != want {
					t.Errorf("%v: %s is %s, want %s", line, wanted[i], got, want)
				}
			}
		}
	}
}
