package syslog

import (
	"bufio"
	"cmp"
	"io"
	"log/slog"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/telemetry"
	"github.com/pipec-dev/pipec/schema"
)

func newOutput(t *testing.T) *driver.Output {
	out := &driver.Output{Host: &driver.Host{Component: telemetry.NewComponent("sinks.out", slog.New(slog.DiscardHandler))}}
	out.Workspace = &event.Workspace{Table: scan.NewTable(nil)}
	out.Reject = func(_ *event.Event, reason string) { t.Error(reason) }
	return out
}

func TestTheSchemaListsTheKnownFields(t *testing.T) {
	text, err := schema.Files.ReadFile("driver_syslog.cue")
	if err != nil {
		t.Fatal(err)
	}
	want := "reads=" + strings.Join(knownFields, " ") + ")"
	if !strings.Contains(string(text), want) {
		t.Errorf("schema/driver_syslog.cue lacks %s", want)
	}
}

func TestMessages(t *testing.T) {
	const at, start = `{"timestamp":"2026-03-04T05:06:07.123456789Z",`, "<13>1 2026-03-04T05:06:07.123456Z "
	for _, c := range []struct {
		rfc int
		// want is the header and the text. If it ends with a space, the text is the whole event.
		fields, want string
	}{
		{5424, `"host":"h","procid":7,"message":"a\r\n<0>b"}`, start + "h - 7 - - a#015#012<0>b"},
		{5424, `"structured_data":{"a":[{"k":"\"]\n"},{}]},"message":""}`, start + `- - - - [a k="\"\]#012"][a]`},
		{5424, `"host":"h root","message":"m"}`, start + "- - - - - "},
		{5424, `"structured_data":{"a] [b":{}},"message":"m"}`, start + "- - - - - "},
		{5424, `"severity":"high","message":"m"}`, start + "- - - - - "},
		{5424, `"user":"ann","message":"m"}`, start + "- - - - - "},
		{3164, `"host":"h","app":"CEF","message":"CEF:0|V|P"}`, "<13>Mar  4 05:06:07 h CEF:0|V|P"},
		{3164, `"host":"h","message":"su[1]: m"}`, "<13>Mar  4 05:06:07 h pipec: su[1]: m"},
		{3164, `"host":"h","app":"su[1]:","message":"m"}`, "<13>Mar  4 05:06:07 h pipec: "},
	} {
		if strings.HasSuffix(c.want, " ") {
			c.want += at + c.fields
		}
		var p parcel
		messages := composer{layout: layoutOf(Config{RFC: c.rfc, Framing: "newline", MaxSize: 1000}), out: newOutput(t)}
		messages.fill(&p, []event.Event{{JSON: at + c.fields}})
		if string(p.text) != c.want+"\n" {
			t.Errorf("got %q, want %q", p.text, c.want)
		}
	}
}

func TestWhatWasUnreadComesAgainWithoutAnotherWrite(t *testing.T) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	_ = listener.SetDeadline(time.Now().Add(time.Minute))
	sink := New(Config{Address: listener.Addr().String(), Protocol: "tcp", Framing: "newline", MaxSize: 1000})
	err = sink.Open(nil)
	if err != nil {
		t.Fatal(err)
	}
	defer sink.Close()
	writeErr := sink.Connect(newOutput(t))(t.Context(), []event.Event{{JSON: `{"message":"unread"}`}})
	first, acceptErr := listener.Accept()
	if writeErr != nil || acceptErr != nil {
		t.Fatal(cmp.Or(writeErr, acceptErr))
	}
	_ = first.Close()

	second, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer second.Close()
	line, err := bufio.NewReader(io.LimitReader(second, 1000)).ReadString('\n')
	if !strings.HasSuffix(line, " unread\n") {
		t.Errorf("got %q, %v", line, err)
	}
}

func TestATimeDoesNotDependOnTheOneBefore(t *testing.T) {
	var times []string
	for _, second := range []string{"2026-03-04T05:06:07", "2026-03-04 05:06:07", "2026-03-04T5:06:07", "2026-02-30T05:06:07"} {
		for _, fraction := range []string{"", ".", ".0", ".120", ",5", ".0000009", ".1234567891", ".5,5", "1"} {
			for _, zone := range []string{"", "Z", "+0130", "-07:00", "x"} {
				times = append(times, `"`+second+fraction+zone+`"`)
			}
		}
	}
	out := newOutput(t)
	for _, rfc := range []int{5424, 3164} {
		form := layoutOf(Config{RFC: rfc})
		stampOfLast := func(times ...string) string {
			messages := composer{layout: form, out: out}
			var h header
			for _, json := range times {
				h = header{}
				messages.readTime(&h, json)
			}
			return h.stamp
		}
		for _, json := range times {
			want := stampOfLast(json)
			for _, before := range times {
				got := stampOfLast(before, json)
				if got != want {
					t.Fatalf("%s after %s: got %q, want %q", json, before, got, want)
				}
			}
		}
	}
}

func TestAMessageThatIsTooLongLeavesNothingInTheParcel(t *testing.T) {
	const at, want = `{"timestamp":"2026-03-04T05:06:07Z",`, "38 <13>1 2026-03-04T05:06:07Z - - - - - a"
	out := newOutput(t)
	rejected := 0
	out.Reject = func(*event.Event, string) { rejected++ }
	messages := composer{layout: layoutOf(Config{RFC: 5424, MaxSize: 38}), out: out}
	fitting, tooLong := event.Event{JSON: at + `"message":"a"}`}, event.Event{JSON: at + `"message":"ab"}`}
	var p parcel
	messages.fill(&p, []event.Event{fitting, tooLong, fitting})
	if string(p.text) != want+want || len(p.ends) != 2 || rejected != 1 {
		t.Errorf("got %q, which ends at %v, and %d dead letters", p.text, p.ends, rejected)
	}
}

func TestASpareParcelIsGivenOutOnceAndEmpty(t *testing.T) {
	var s spares
	used := &parcel{text: make([]byte, 100), ends: []int{100}}
	s.put(used)
	if s.take(101) == used {
		t.Error("got a parcel without the room")
	}
	if s.take(100) != used || len(used.text)+len(used.ends) > 0 {
		t.Error("did not get the spare, emptied")
	}
	if s.take(100) == used {
		t.Error("got a parcel that is in use")
	}
}
