package syslog_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
	"unicode/utf8"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format/internal/formattest"
	"github.com/pipec-dev/pipec/runtime/format/syslog"
	"github.com/pipec-dev/pipec/runtime/internal/instant"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

func TestMain(m *testing.M) {
	instant.FixNow(new(time.Date(2025, time.June, 1, 0, 0, 0, 0, time.UTC)))
	m.Run()
}

// output keeps the last record, and allocates nothing.
type output struct {
	workspace event.Workspace
	event     event.Event
	// json is empty for a dead letter.
	json string
}

func newOutput(paths ...scan.Path) *output {
	limits := value.Limits{EventSize: 1 << 20, Depth: 32}
	return &output{workspace: event.Workspace{Table: scan.NewTable(paths), Context: value.Context{Limits: limits}}}
}

func (o *output) Workspace() *event.Workspace  { return &o.workspace }
func (o *output) Event() *event.Event          { return &o.event }
func (o *output) Accept(string, int64)         { o.json = o.event.JSON }
func (o *output) Reject(string, int64, string) { o.json = "" }

func (o *output) read(text, zone string) string {
	o.workspace.Release(event.Mark{})
	o.json = ""
	syslog.Format{Whole: true, Zone: zone}.Decode(text, 1, o)
	return o.json
}

func TestHeadersAsDevicesSendThem(t *testing.T) {
	for _, each := range readExamples(t) {
		got := newOutput().read(each.text, each.zone)
		if got != each.want {
			t.Errorf("%s\n got %s\nwant %s", each.text, got, each.want)
		}
	}
}

func TestLineEndsAndByteOrderMarksAreNoPartOfTheText(t *testing.T) {
	const start = `{"facility":"auth","severity":"info",`
	formattest.Expect(t, syslog.Format{}, "\ufeff<38>1 - h a - - - \ufeffhi\x00\r\n\n15 <38>a[1]: \xff\"\tx\nno\n",
		"1 "+start+`"host":"h","app":"a","message":"hi"}`,
		"3 "+start+`"app":"a","procid":"1","message":"`+"\ufffd"+`\"\tx"}`,
		"4 rejected")
}

func TestAStreamKeepsItsZone(t *testing.T) {
	formattest.Expect(t, syslog.Format{Zone: "Asia/Tokyo"}, "Mar  4 09:00:00 h a: x\n",
		`1 {"timestamp":"2025-03-04T00:00:00Z","host":"h","app":"a","message":"x"}`)
	formattest.Expect(t, syslog.Format{Zone: "Asia/Nowhere"}, "Mar  4 09:00:00 h a: x\n", "1 rejected")
}

func TestTimesAgreeWithTheTimePackage(t *testing.T) {
	layouts := []string{
		time.RFC3339Nano, "2006-01-02T15:04:05.000000000-0700", "2006-01-02 15:04:05,000000000 -07:00",
		"Jan _2 2006 15:04:05.000000000 MST", "2006 Jan 02 15:04:05.000000000 MST", "Mon Jan 2 15:04:05.000000000 MST 2006",
		"Jan 02 2006 03:04:05 PM.000000000 MST",
	}
	places := []string{"UTC", "Europe/Berlin", "America/Chicago", "Asia/Kolkata", "America/St_Johns", "Australia/Adelaide"}
	random := rand.New(rand.NewPCG(1, 2))
	out := newOutput()
	for range 2000 {
		place := places[random.IntN(len(places))]
		location, err := time.LoadLocation(place)
		if err != nil {
			t.Fatal(err)
		}
		at := time.Unix(1e9+random.Int64N(1e9), random.Int64N(1e9))
		text := "<38>" + at.In(location).Format(layouts[random.IntN(len(layouts))]) + " h a: x"
		want := fmt.Sprintf(`{"timestamp":%q,"facility":"auth","severity":"info","host":"h","app":"a","message":"x"}`, at.UTC().Format(time.RFC3339Nano))
		got := out.read(text, place)
		if got != want {
			t.Fatalf("%s in %s\n got %s\nwant %s", text, place, got, want)
		}
	}
}

func TestReadingAllocatesNothing(t *testing.T) {
	out := newOutput(scan.Path{"host"}, scan.Path{"structured_data", "a", "b"})
	for _, each := range readExamples(t) {
		// The least of several counts, since under the race detector a sync.Pool forgets at random.
		allocations := math.Inf(1)
		for range 20 {
			allocations = min(allocations, testing.AllocsPerRun(1, func() { out.read(each.text, each.zone) }))
		}
		if allocations > 0 {
			t.Errorf("%s allocates %v times", each.text, allocations)
		}
	}
}

// FuzzNoTextIsLostOrInvented requires a valid event with the right spans, whose fields are parts of the input in
// their order, and whose message reaches to the input's end.
func FuzzNoTextIsLostOrInvented(f *testing.F) {
	for _, each := range readExamples(f) {
		f.Add(each.text)
	}
	paths := []scan.Path{{"timestamp"}, {"timestamp_text"}, {"host"}, {"app", "a"}, {"msgid"}, {"structured_data", "a", "b"}, {"message"}}
	out, scanner := newOutput(paths...), newOutput(paths...)
	f.Fuzz(func(t *testing.T, text string) {
		out.read(text, "Europe/Berlin")
		// No header has this many plain words, so the last of them must be in the message.
		const end = " p q r s t u v end"
		text += end
		got := out.read(text, "")
		if got == "" {
			if strings.HasPrefix(text, "<38>") {
				t.Fatalf("%q is refused despite its priority", text)
			}
			return
		}
		scanner.workspace.Release(event.Mark{})
		_, err := scanner.workspace.Scan(&scanner.event, got)
		if err != nil || scanner.event.JSON != got || fmt.Sprint(scanner.event.Spans) != fmt.Sprint(out.event.Spans) {
			t.Fatalf("%q gives %s with spans %v, not %v (%v)", text, got, out.event.Spans, scanner.event.Spans, err)
		}
		var fields struct{ Host, App, MsgID, ProcID, Message string }
		err = json.Unmarshal([]byte(got), &fields)
		if err != nil || !strings.HasSuffix(fields.Message, " u v end") {
			t.Fatalf("%q gives %s (%v)", text, got, err)
		}
		if !utf8.ValidString(text) {
			return
		}
		header, found := strings.CutSuffix(text, fields.Message)
		if !found || !strings.Contains(header, fields.ProcID) {
			t.Fatalf("%q gives %s", text, got)
		}
		if strings.HasPrefix(fields.Message, fields.App+":") {
			header += fields.App // CEF and LEEF keep their prefix
		}
		// Where RFC 5424's header has no app, Cisco's tag behind it is taken for one.
		isCiscoTagLast := strings.HasPrefix(fields.App, "%") && hasInOrder(header, fields.Host, fields.MsgID, fields.App)
		if !isCiscoTagLast && !hasInOrder(header, fields.Host, fields.App, fields.MsgID) {
			t.Fatalf("%q gives %s", text, got)
		}
	})
}

func hasInOrder(text string, parts ...string) bool {
	for _, part := range parts {
		var found bool
		_, text, found = strings.Cut(text, part)
		if !found {
			return false
		}
	}
	return true
}

func BenchmarkDecode(b *testing.B) {
	for name, line := range map[string]string{
		"rfc3164": "<38>Mar  4 05:06:07 web sshd[2201]: Failed password for root from 192.0.2.1 port 40000 ssh2\n",
		"rfc5424": `<38>1 2025-03-04T05:06:07.123Z gw flow - END [f@1 why="idle" src="192.0.2.1" dst="192.0.2.2" bytes="70"] closed` + "\n",
		"ios":     "<38>4711: sw1: Mar  4 05:06:07.123 CET: %LINK-3-UPDOWN: Interface Gi0/1, changed state to down\n",
		"asa":     "<38>Mar  4 05:06:07 192.0.2.1 %ASA-6-302013: Built outbound TCP connection 7 for outside:192.0.2.2/443\n",
	} {
		b.Run(name, func(b *testing.B) {
			text := strings.Repeat(line, 100)
			out := newOutput(scan.Path{"app"})
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				out.workspace.Release(event.Mark{})
				syslog.Format{}.Decode(text, 1, out)
			}
		})
	}
}
