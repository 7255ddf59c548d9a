package syslog_test

import (
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/runtime/format/internal/formattest"
	"github.com/pipec-dev/pipec/runtime/format/syslog"
)

func TestMessagesAsDevicesSendThem(t *testing.T) {
	const start = `1 {"facility":"auth","severity":"info",`
	for text, want := range map[string]string{
		`<38>1 - web sshd 7 - [a b="c"] hi`:     start + `"host":"web","app":"sshd","procid":"7","structured_data":{"a":{"b":"c"}},"message":"hi"}`,
		"<38>2 - web - - - - later":             start + `"host":"web","message":"later"}`,
		"<38>404 not found":                     start + `"message":"404 not found"}`,
		"<38>free text":                         start + `"message":"free text"}`,
		"Oct 10 2026 12:34:56 fw asa[1]: built": `1 {"timestamp":"2026-10-10T12:34:56Z","host":"fw","app":"asa","procid":"1","message":"built"}`,
		"12 <38>1 - - - - - -":                  "1 rejected",
	} {
		formattest.Expect(t, syslog.Format{}, text, want)
	}
}

func FuzzTheEndOfAMessageIsNeverLost(f *testing.F) {
	for _, start := range []string{"1 - web sshd - - -", "8 x", "Oct 10 12:34:56 fw app[1]:", "12: *Oct 10 12:34:56.789: %SYS-5:"} {
		f.Add(start)
	}
	f.Fuzz(func(t *testing.T, start string) {
		m, ok := syslog.Parse("<38>" + start + " a b c d e f g end")
		if !ok || !strings.HasSuffix(m.Text, "end") {
			t.Fatalf("%q gives %+v", start, m)
		}
	})
}
