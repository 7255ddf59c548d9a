package e2e_test

import (
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

const inToOut = `
pipelines: a: [{from: "in"}, {drop: ["source_type"]}, {to: "out"}]
sinks: out: {driver: "file", path: "out"}`

func sendOver(t *testing.T, network, address string, writes ...string) net.Conn {
	t.Helper()
	conn, err := net.Dial(network, address)
	Must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	for _, text := range writes {
		_, err = io.WriteString(conn, text)
		Must(t, err)
	}
	return conn
}

func TestEachConnectionOfASocketIsAStreamOfItsOwn(t *testing.T) {
	t.Parallel()
	p := Build(t, `sources: in: {driver: "socket", listen: "127.0.0.1:0", anonymous: true, format: "csv", encoding: "latin1"}
pipelines: a: [{from: "in"}, {select: {a: "a", peer: "$meta.peer"}}, {to: "out"}]
sinks: out: {driver: "file", path: "out"}`)
	run := p.Start()
	first := sendOver(t, "tcp", run.Address(), "a,b\n1,x\n2")
	p.AwaitLines("out", 1)
	Must(t, sendOver(t, "tcp", run.Address(), "b;a\nx;\xe9\nbad\nx;4").Close())
	p.AwaitLines("out", 3)
	fmt.Fprint(first, "0,x\nunfinished")
	run.Stop()
	Equal(t, p.Lines("out"), []string{
		`{"a":"1","peer":"127.0.0.1"}`, `{"a":"é","peer":"127.0.0.1"}`, `{"a":"4","peer":"127.0.0.1"}`, `{"a":"20","peer":"127.0.0.1"}`,
	})
	expectDeadLetters(t, p.Lines(DeadLetters), []string{"columns", "ended in the middle"})
}

func TestAUnixSocketTakesThePlaceOfAKilledProgramsOnly(t *testing.T) {
	t.Parallel()
	folder, err := os.MkdirTemp("", "s") //nolint:usetesting // the test's own folder is too long for a socket
	Must(t, err)
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "in")
	p := Build(t, `sources: in: {driver: "socket", protocol: "unix", listen: {env: "AT"}, anonymous: true, routing: {rules: [{match_value: "local", source_type: "t"}], default: null}}`+inToOut)
	p.Env = []string{"AT=" + path}
	run := p.Start()
	run.AwaitLog("msg=listening")
	rival := p.Fresh(t)
	rival.Env = p.Env
	rival.Start().Expect(1, "in use")
	run.Kill()
	run = p.Start()
	run.AwaitLog("msg=listening")
	sendOver(t, "unix", path, "{\n\"a\": 1\n}")
	run.Stop()
	Equal(t, p.Lines("out"), []string{`{"a":1}`})
}

// A socket has no acknowledgement, so of the sources' contract it can keep only this.
// These sources have no acknowledgements, so this is the part of TestSourceContract that holds for them.
func TestASocketLosesNothingInOutagesAndCleanStops(t *testing.T) {
	t.Parallel()
	for _, driver := range []string{"socket", "syslog"} {
		t.Run(driver, func(t *testing.T) { testOutagesAndCleanStops(t, driver) })
	}
}

func testOutagesAndCleanStops(t *testing.T, driver string) {
	t.Parallel()
	p, sink := Build(t, `sources: in: {driver: "`+driver+`", format: "json", listen: "127.0.0.1:0", tls: {cert: "cert.pem", key: "key.pem", client_ca: "cert.pem"}}
pipelines: a: [{from: "in"}, {drop: ["source_type"]}, {to: "out"}]
sinks: out: {driver: "http", url: {env: "SINK"}}`), startReceiver(t)
	p.Env = []string{"SINK=" + sink.url()}
	config := p.Certificate()
	var events ledger
	for range 2 {
		run := p.Start()
		sendOver(t, "tcp", run.Address(), "{\"plain\":1}\n")
		run.AwaitLog("first failed connection")
		sink.refuseWith(http.StatusForbidden)
		for range 5 {
			conn, err := tls.Dial("tcp", run.Address(), config)
			Must(t, err)
			defer conn.Close()
			_, err = io.WriteString(conn, Text(events.next(300)))
			Must(t, err)
		}
		run.AwaitLog("will keep trying")
		run.Signal(syscall.SIGTERM)
		sink.refuseWith(0)
		run.Expect(0)
	}
	EqualUnordered(t, sink.received(), events.sent)
}

func TestASocketJoinsLines(t *testing.T) {
	t.Parallel()
	p := Build(t, `for protocol in ["tcp", "udp"] {
	sources: (protocol): {driver: "socket", listen: {env: "AT"}, "protocol": protocol, anonymous: true, format: "lines", multiline: continues: "^ "}
	pipelines: (protocol): [{from: protocol}, {select: ["message"]}, {to: protocol}]
	sinks: (protocol): {driver: "file", path: protocol}
}`)
	address := FreeAddress(t)
	p.Env = []string{"AT=" + address}
	run := p.Start()
	Await(t, "both listeners", func() bool { return strings.Count(run.Log(), "msg=listening") == 2 })
	for _, protocol := range []string{"tcp", "udp"} {
		conn := sendOver(t, protocol, address, "a\n", " 1\n 2\nb\n", " 3\n")
		p.AwaitLines(protocol, 2) // by the timeout
		fmt.Fprint(conn, "c\n 4\n")
	}
	run.Stop()
	for _, protocol := range []string{"tcp", "udp"} {
		Equal(t, p.Lines(protocol), []string{`{"message":"a\n 1\n 2"}`, `{"message":"b\n 3"}`, `{"message":"c\n 4"}`})
	}
}

func TestSyslogJoinsByAParsersRuleAndTheLettersReplay(t *testing.T) {
	t.Parallel()
	for _, protocol := range []string{"tcp", "udp"} {
		p := Build(t, `sources: in: {driver: "syslog", listen: "127.0.0.1:0", anonymous: true, protocol: "`+protocol+`", routing: rules: [{match_value: "java", source_type: "java"}]}
parsers: java: {multiline: {start: "^E", timeout: "1h"}, steps: [`+breakable+`]}
pipelines: a: [{from: "in"}, {select: ["procid", "message"]}, {to: "out"}]
sinks: out: {driver: "file", path: "out"}`)
		p.Env = []string{"FIXED=no"}
		run := p.Start()
		const header = "<13>Jan  1 00:00:00 h "
		sendOver(t, protocol, run.Address(), header+"java[1]: E one\n", header+"java[2]: E two\n", header+"sshd[1]: a\n", header+"sshd[1]: b\n",
			header+"java[1]: Jan  1 00:00:00 x y: z\n", "\tat bare\n")
		p.AwaitLines("out", 2)
		run.Stop()
		runFixedOrNot(p, "1", "", "--replay").Expect(0, "2 delivered")
		EqualUnordered(t, p.Lines("out"), []string{
			`{"procid":"1","message":"a"}`, `{"procid":"1","message":"b"}`,
			`{"procid":"1","message":"E one\nJan  1 00:00:00 x y: z\n\tat bare"}`, `{"procid":"2","message":"E two"}`,
		})
	}
}
