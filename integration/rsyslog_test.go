//go:build integration

package integration_test

import (
	"fmt"
	"net"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

// rsyslogConfig writes each message's parts to a file as soon as it is read. UDP and TCP share the port, so that
// the latter shows when both are open.
const rsyslogConfig = `global(workDirectory="%[1]s" defaultNetstreamDriverCAFile="%[1]s/cert.pem"
	defaultNetstreamDriverCertFile="%[1]s/cert.pem" defaultNetstreamDriverKeyFile="%[1]s/key.pem")
module(load="imudp")
module(load="imtcp" %[3]s)
template(name="parts" type="string" string="%%pri-text%%|%%timereported:::date-rfc3164%%|%%hostname%%|%%app-name%%|%%procid%%|%%msgid%%|%%structured-data%%|%%msg%%\n")
ruleset(name="store" queue.type="Direct") { action(type="omfile" file="%[1]s/received" template="parts") }
input(type="imudp" address="127.0.0.1" port="%[2]s" ruleset="store")
input(type="imtcp" address="127.0.0.1" port="%[2]s" ruleset="store")
`

// rsyslogPeer is a program that sends a followed file to rsyslog.
type rsyslogPeer struct {
	*Program
	address string
}

func newRsyslogPeer(t *testing.T, keys string) rsyslogPeer {
	p := Build(t, `sources: in: {driver: "file", path: "in", watch: "20ms"}
pipelines: a: [{from: "in"}, {to: "out"}]
sinks: out: {driver: "syslog", address: {env: "PEER"}, `+keys+`}`)
	address := FreeAddress(t)
	_, port, err := net.SplitHostPort(address)
	Must(t, err)
	security := ""
	if strings.Contains(keys, "tls") {
		security = `streamDriver.name="ossl" streamDriver.mode="1" streamDriver.authMode="x509/certvalid"`
	}
	p.Certificate()
	p.Append("rsyslog.conf", fmt.Sprintf(rsyslogConfig, p.Dir, port, security))
	p.Env = []string{"PEER=" + address}
	return rsyslogPeer{p, address}
}

func (p rsyslogPeer) startRsyslog(t *testing.T) *exec.Cmd {
	cmd := exec.Command("rsyslogd", "-n", "-f", p.Path("rsyslog.conf"), "-i", p.Path("rsyslog.pid"))
	serve(t, p.address, cmd)
	return cmd
}

const mutualTLS = `tls: {ca: "cert.pem", cert: "cert.pem", key: "key.pem"}`

func TestRsyslogReadsTheHeaderAndNoForgedMessage(t *testing.T) {
	const header = `{"timestamp":"2026-03-04T05:06:07.5Z","facility":"local4","severity":"err","host":"fw1","app":"sshd","procid":"7",`
	const forged = "<0>1 - boss root - - - forged"
	const modern = `local4.err|Mar  4 05:06:07|fw1|sshd|7|`
	const traditional = modern + "-|-| "
	for keys, isTraditional := range map[string]bool{
		`rfc: 5424`: false, `framing: "newline"`: false, `protocol: "udp"`: false, mutualTLS: false,
		`rfc: 3164`: true, `rfc: 3164, framing: "length"`: true, `rfc: 3164, protocol: "udp"`: true,
	} {
		t.Run(keys, func(t *testing.T) {
			p := newRsyslogPeer(t, keys)
			p.startRsyslog(t)
			// The longest text that the default max_size lets through.
			longest := strings.Repeat("x", 8096-len("<163>1 2026-03-04T05:06:07.5Z fw1 sshd 7 - - "))
			start, withData := modern+"-|-|", modern+`ID1|[a@1 k="\"\]" k="2"]|é`
			if isTraditional {
				longest = strings.Repeat("x", 8096-len("<163>Mar  4 05:06:07 fw1 sshd[7]: "))
				start, withData = traditional, traditional+`ID1 [a@1 k="\"\]" k="2"] é`
			}
			p.Append("in", Text([]string{
				header + `"message":"a\n` + forged + `\u000029 ` + forged + `"}`,
				header + `"message":"` + longest + forged + `"}`,
				header + `"message":"` + longest + `"}`,
				header + `"msgid":"ID1","structured_data":{"a@1":{"k":["\"]","2"]}},"message":"é"}`,
			}))
			run := p.Start()
			p.AwaitLines("received", 3)
			run.Stop()
			Equal(t, p.Lines("received"), []string{start + "a#012" + forged + "#00029 " + forged, start + longest, withData})
			letters := p.Lines(DeadLetters)
			if len(letters) != 1 || !strings.Contains(letters[0], "max_size") {
				t.Errorf("want one dead letter for its size, and got %.200q", letters)
			}
		})
	}
}

func TestRsyslogGetsEveryGoodEventAcrossARestart(t *testing.T) {
	for _, keys := range []string{`protocol: "tcp"`, mutualTLS} {
		t.Run(keys, func(t *testing.T) {
			const header = `{"timestamp":"2026-03-04T05:06:07Z","host":"h","app":"a","message":"`
			var events, want []string
			for n := range 100_000 {
				if n%10_000 == 7 {
					events = append(events, header+strings.Repeat("x", 9000)+`"}`)
					continue
				}
				events = append(events, fmt.Sprintf(`%s%d."}`, header, n))
				want = append(want, fmt.Sprintf("user.notice|Mar  4 05:06:07|h|a|-|-|-|%d.", n))
			}
			p := newRsyslogPeer(t, keys)
			server := p.startRsyslog(t)
			p.Append("in", Text(events[:50_000]))
			run := p.Start()
			p.AwaitLines("received", 25_000)
			Must(t, server.Process.Signal(syscall.SIGTERM))
			Must(t, server.Wait())
			p.Append("in", Text(events[50_000:]))
			run.AwaitLog("will keep trying")
			p.startRsyslog(t)
			Await(t, "the last event", func() bool { return strings.HasSuffix(Text(p.Lines("received")), want[len(want)-1]+"\n") })
			run.Stop()

			EqualUnordered(t, Distinct(p.Lines("received")), want)
			letters := p.Lines(DeadLetters)
			if len(letters) != len(events)-len(want) {
				t.Errorf("got %d dead letters, want %d", len(letters), len(events)-len(want))
			}
		})
	}
}
