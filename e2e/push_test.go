package e2e_test

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

type exchange struct {
	path, body string
	headers    []string
	status     int
	reply      string
}

func converse(t *testing.T, base string, exchanges []exchange) {
	t.Helper()
	for _, x := range exchanges {
		if status, reply := request(base+x.path, x.body, x.headers...); status != x.status || !strings.Contains(reply, x.reply) {
			t.Errorf("%s %.60q %q: got %d %s, want %d %s", x.path, x.body, x.headers, status, reply, x.status, x.reply)
		}
	}
}

func auth(value string, more ...string) []string {
	return append([]string{"Authorization", value}, more...)
}

func TestHTTPSource(t *testing.T) {
	t.Parallel()
	p := Build(t, `sources: in: {driver: "http", listen: "127.0.0.1:0", tokens: [{secret: "ANY"}, {secret: "BOUND", source_type: "bound"}]}
sources: in: routing: rules: [
	{match_field: ".path", match_value: "/ruled", source_type: "ruled"},
	{match_field: ".message.kind", match_value: "sniffed", source_type: "sniffed"},
]
parsers: flows: format: "vpc_flow"
pipelines: a: [{from: "in"}, {set: {credential: "$meta.headers['cookie']", team: "$meta.headers['x-team']"}}, {to: "out"}]
sinks: out: driver: "stdout"
limits: request_size: 64Ki`)
	p.Env = []string{"ANY=any", "BOUND=bound"}
	run := p.Start()
	converse(t, "http://"+run.Address(), []exchange{
		{"/", "{}", nil, 401, "token"},
		{"/", "{}", auth("Bearer wrong"), 401, "token"},
		{"/health", "", nil, 200, ""},
		{"/", `[{"n":1},7]`, auth("Bearer any", "X-Source-Type", "app", "X-Team", "red", "Cookie", "c"), 200, `{"accepted":1,"dead_letters":1}`},
		{"/", "oops", auth("Bearer any"), 400, `{"accepted":0,"dead_letters":1}`},
		{"/ruled", gzipped(`{"n":2}`), auth("Bearer any", "Content-Encoding", "gzip"), 200, `"accepted":1`},
		{"/ruled", `{"n":3,"source_type":"admin"}`, auth("Bearer bound", "X-Source-Type", "admin"), 200, `"accepted":1`},
		{"/", "text\n" + `{"kind":"sniffed"}`, auth("Bearer any", "Content-Type", "text/plain; charset=utf-8"), 200, `"accepted":2`},
		{"/", "2 1 e - - - - - - - 1 2 - OK", auth("Bearer any", "X-Source-Type", "flows"), 200, `"accepted":1`},
		{"/", strings.Repeat(" ", 65<<10), auth("Bearer any"), 413, "limits.request_size"},
		{"/", gzipped(strings.Repeat(" ", 1<<20)), auth("Bearer any"), 413, "limits.request_size"},
		{"/", gzipped(`{"n":4}`)[:20], auth("Bearer any"), 400, "truncated"},
	})
	for i := range 300 {
		request("http://"+run.Address(), "{}", auth("Bearer any", "X-Source-Type", fmt.Sprint("label", i))...)
	}
	run.Stop()
	Equal(t, run.Lines()[:6], []string{
		`{"n":1,"source_type":"app","team":"red"}`, `{"n":2,"source_type":"ruled"}`, `{"n":3,"source_type":"bound"}`,
		`{"message":"text","source_type":"unknown"}`, `{"message":"{\"kind\":\"sniffed\"}","source_type":"sniffed"}`,
		`{"version":2,"account_id":"1","interface_id":"e","start":1,"end":2,"log_status":"OK","source_type":"flows"}`,
	})
	if labels := len(Distinct(run.Lines()[6:])); labels != 256 {
		t.Errorf("300 labels gave %d source types", labels)
	}
}

func TestHECSource(t *testing.T) {
	t.Parallel()
	p := Build(t, `sources: in: {driver: "splunk_hec", listen: "127.0.0.1:0", tokens: [{secret: "TOKEN"}]}
sources: in: routing: rules: [{match_value: "x", source_type: "ruled"}]
pipelines: a: [{from: "in"}, {set: {at: "$meta.time", host: "$meta.host", zone: "$meta.fields.zone"}}, {to: "out"}]
sinks: out: driver: "stdout"`)
	p.Env = []string{"TOKEN=t"}
	run, ok := p.Start(), auth("Splunk t")
	converse(t, "http://"+run.Address()+"/services/collector", []exchange{
		{"", "{}", nil, 401, `{"text":"Token is required","code":2}`},
		{"", "{}", auth("Digest t"), 401, `"code":3`},
		{"", "{}", auth("Splunk wrong"), 403, `"code":4`},
		{"/health/1.0", "", nil, 200, `"code":17`},
		{"/nowhere", "{}", ok, 404, `"code":404`},
		{"", " ", ok, 400, `"code":5`},
		{"/event", `{"event":{"n":1},"time":1.5,"sourcetype":"a"} {"time": "1.5", "event": {"n": 2}, "fields": {"zone": "z"}}`, ok, 200, `{"text":"Success","code":0}`},
		{"/event/1.0?token=t&host=h", `[{"event":"two\nlines"}]`, nil, 200, `"code":0`},
		{"/raw?sourcetype=x", "one\ntwo", auth("Basic eDp0"), 200, `"code":0`},
		{"", `{"event":{"n":3}}{"event":""}{"event":{"n":4}}`, ok, 400, `"code":13,"invalid-event-number":1`},
		{"", `{"host":"h"}`, ok, 400, `"code":12`},
		{"", `{"event":`, ok, 400, `"code":6,"invalid-event-number":0`},
		{"/raw?channel=c", "acked", ok, 200, `"ackId":`},
		{"/raw", "acked too", auth("Splunk t", "X-Splunk-Request-Channel", "d"), 200, `"ackId":`},
		{"/ack", `{"acks":[0,1]}`, auth("Splunk t", "X-Splunk-Request-Channel", "c"), 200, `"acks":{"0":false,"1":false}`},
		{"/ack", `{"acks":[0]}`, ok, 400, `"code":10`},
		{"", `{"event":{"a":` + strings.Repeat("[", 256) + strings.Repeat("]", 256) + `}}{"event":{"n":5}}`, ok, 200, `"code":0`},
	})
	run.Stop()
	Equal(t, run.Lines(), []string{
		`{"n":1,"source_type":"a","at":1.5}`, `{"n":2,"source_type":"unknown","at":1.5,"zone":"z"}`, `{"message":"two\nlines","source_type":"unknown","host":"h"}`,
		`{"message":"one","source_type":"ruled"}`, `{"message":"two","source_type":"ruled"}`, `{"n":3,"source_type":"unknown"}`, `{"message":"acked","source_type":"unknown"}`,
		`{"message":"acked too","source_type":"unknown"}`, `{"n":5,"source_type":"unknown"}`,
	})
	expectDeadLetters(t, p.Lines(DeadLetters), []string{`{\"event\":{\"n\":4}}`, "Event field is required", "Invalid data format", "limits.depth"})
}

func TestAnOverloadedListenerTurnsRequestsAwayAndAWrongTokenIsRefusedUnread(t *testing.T) {
	t.Parallel()
	sink := startReceiver(t)
	p := Build(t, `sources: in: {driver: "splunk_hec", listen: "127.0.0.1:0", tokens: [{secret: "TOKEN"}], source_type: "x"}
pipelines: a: [{from: "in"}, {to: "out"}]
sinks: out: {driver: "http", url: {env: "SINK"}}`)
	p.Env = []string{"TOKEN=t", "SINK=" + sink.url()}
	run := p.Start()
	base := "http://" + run.Address() + "/services/collector"

	conn, err := net.Dial("tcp", run.Address())
	Must(t, err)
	defer conn.Close()
	fmt.Fprint(conn, "POST /services/collector HTTP/1.1\r\nHost: x\r\nAuthorization: Splunk wrong\r\nContent-Length: 100\r\n\r\n")
	if line, _ := bufio.NewReader(conn).ReadString('\n'); !strings.Contains(line, "403") {
		t.Errorf("got %q", line)
	}

	sink.stall.Lock()
	answered := make(chan int)
	go func() {
		status, _ := request(base, `{"event":{"n":1}}`, auth("Splunk t")...)
		answered <- status
	}()
	Await(t, "overload", func() bool {
		status, _ := request(base+"/health", "")
		return status == http.StatusServiceUnavailable
	})
	converse(t, base, []exchange{{"", `{"event":{"n":2}}`, auth("Splunk t"), 503, `"code":9`}})
	sink.stall.Unlock()
	if <-answered != http.StatusOK {
		t.Error("the admitted request failed")
	}
	Equal(t, sink.received(), []string{`{"n":1,"source_type":"x"}`})
}

func TestSyslogSource(t *testing.T) {
	t.Parallel()
	for protocol, writes := range map[string][]string{
		"tcp": {"<38>1 2026-01-02T03:04:05+01:00 h sshd 7 - [a@1 k=\"v\"] hi\n35 <13>Jan  2 2026 03:04:05 h a: x\n", "y z<165>junk\x00" + strings.Repeat("x", 300) + "\n", "not syslog"},
		"udp": {`<38>1 2026-01-02T03:04:05+01:00 h sshd 7 - [a@1 k="v"] hi` + "\n", "<13>Jan  2 2026 03:04:05 h a: x\ny z", "<165>junk", strings.Repeat("x", 300), "not syslog"},
	} {
		p := Build(t, `sources: in: {driver: "syslog", listen: "127.0.0.1:0", anonymous: true, protocol: "`+protocol+`", routing: rules: [{match_value: "sshd", source_type: "ssh"}]}
pipelines: a: [{from: "in"}, {to: "out"}]
sinks: out: driver: "stdout"
limits: event_size: 200`)
		run := p.Start()
		conn, err := net.Dial(protocol, run.Address())
		Must(t, err)
		for _, text := range writes {
			fmt.Fprint(conn, text)
		}
		Must(t, conn.Close())
		p.AwaitLines(DeadLetters, 2)
		run.Stop()
		Equal(t, run.Lines(), []string{
			`{"timestamp":"2026-01-02T02:04:05Z","facility":"auth","severity":"info","host":"h","app":"sshd","procid":"7","structured_data":{"a@1":{"k":"v"}},"message":"hi","source_type":"ssh"}`,
			`{"timestamp":"2026-01-02T03:04:05Z","facility":"user","severity":"notice","host":"h","app":"a","message":"x\ny z","source_type":"unknown"}`,
			`{"facility":"local4","severity":"notice","message":"junk","source_type":"unknown"}`,
		})
		expectDeadLetters(t, p.Lines(DeadLetters), []string{"limits.event_size", "not a syslog message"})
	}
}
