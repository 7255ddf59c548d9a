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
)

func newOutput(t *testing.T) *driver.Output {
	out := &driver.Output{Host: &driver.Host{Component: telemetry.NewComponent("sinks.out", slog.New(slog.DiscardHandler))}}
	out.Workspace = &event.Workspace{Table: scan.NewTable(nil)}
	out.Reject = func(_ *event.Event, reason string) { t.Error(reason) }
	return out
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
