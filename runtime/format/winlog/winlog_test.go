package winlog_test

import (
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/runtime/format/internal/formattest"
	"github.com/pipec-dev/pipec/runtime/format/winlog"
)

const (
	opening = `<Event xmlns="urn:events"><System><EventID>1</EventID></System>`
	record  = opening + "</Event>"
	event   = ` {"System":{"EventID":"1"}}`
)

func TestLayoutsAndRecovery(t *testing.T) {
	for _, c := range []struct {
		text string
		want []string
	}{
		{record + record + "\x00\r\n" + record, []string{"1" + event, "1" + event, "2" + event}},
		{"\ufeff<?xml version=\"1.0\"?>\r\n<!-- saved -->\n<Events>" + record + "</Events>\n<Events a='b'></Events>", []string{"3" + event}},
		{"<Event>\n <System>\n  <EventID>1</EventID>\n </System>\n</Event >\n" + record, []string{"1" + event, "6" + event}},
		{opening + "<EventData><Data Name='a\n" + record, []string{"1 rejected", "2" + event}},
		{"1</EventID>\n</System>\n</Event>\n" + record + "\nwords\n" + record, []string{"1 rejected", "4" + event, "5 rejected", "6" + event}},
		{"<?xml cut\n" + record + "<?xml?>", []string{"1 rejected", "2" + event}},
		{"<Event><Other/></Event>\n" + opening, []string{"1 rejected", "2 rejected"}},
		{
			opening + "<UserData><Event><a>\xff</a><Event /></Event></UserData></Event>",
			[]string{`1 {"System":{"EventID":"1"},"UserData":{"xml_name":"Event","a":"` + "\ufffd" + `","Event":""}}`},
		},
	} {
		formattest.Expect(t, winlog.Format{}, c.text, c.want...)
	}
}

func TestAnOversizedEventIsOneDeadLetter(t *testing.T) {
	large := opening + "<a>" + strings.Repeat("x", 1<<20+100) + "</a>"
	formattest.Expect(t, winlog.Format{}, large+"</Event>\n"+record, "1 rejected", "2"+event)
	formattest.Expect(t, winlog.Format{}, large+"\n"+record, "1 rejected", "2"+event)
}

func FuzzDamageNeverTakesTheNeighbours(f *testing.F) {
	for end := range len(record) {
		f.Add(record[:end])
		f.Add(record[end:] + "<!--")
	}
	f.Fuzz(func(t *testing.T, damaged string) {
		records := formattest.Read(t, winlog.Format{}, record+damaged+"\n"+record)
		if len(records) < 2 || records[0] != "1"+event || !strings.HasSuffix(records[len(records)-1], event) {
			t.Fatalf("%q gives %q", damaged, records)
		}
	})
}
