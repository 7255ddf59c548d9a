package format_test

import (
	"testing"

	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/format/csv"
	"github.com/pipec-dev/pipec/runtime/format/internal/formattest"
	"github.com/pipec-dev/pipec/runtime/format/json"
	"github.com/pipec-dev/pipec/runtime/format/lines"
	"github.com/pipec-dev/pipec/runtime/format/syslog"
	"github.com/pipec-dev/pipec/runtime/format/vpcflow"
	"github.com/pipec-dev/pipec/runtime/format/zeek"
)

func FuzzAnyBytesGiveValidEventsOrDeadLetters(f *testing.F) {
	formats := []format.Format{json.Format{}, json.Format{Envelope: "Records"}, lines.Format{}, zeek.Format{}, vpcflow.Format{}, syslog.Format{}, csv.Format{}}
	for i, text := range []string{
		"[{\"a\":{\"b\":1}},\n2]\n{}", `{"Records":[{"a":"\u00e9"}]}`, "a\r\n\xff", "#fields\ta.b\tb\n#types\tint\tset[string]\n1\tx,y\n",
		"srcaddr bytes\n::1 7\n", `<38>1 - h a - - [a b="c"] hi`, "a;b\n1;\"x\ny\"\n",
	} {
		f.Add(uint8(i), text)
	}
	f.Fuzz(func(t *testing.T, choice uint8, text string) {
		formattest.ReadAtOnce(t, formats[int(choice)%len(formats)], text)
	})
}
