package e2e_test

import (
	"maps"
	"strings"
	"testing"

	. "github.com/pipec-dev/pipec/internal/programtest"
	"github.com/pipec-dev/pipec/runtime/admin"
)

// awaitBytes waits until the program's sums for each source type are these.
func awaitBytes(t *testing.T, base string, wantIn, wantOut map[string]int) {
	t.Helper()
	var in, out map[string]int
	defer func() { t.Logf("in: %v, want %v\nout: %v, want %v", in, wantIn, out, wantOut) }()
	Await(t, "the bytes of each source type", func() bool {
		in, out = map[string]int{}, map[string]int{}
		for _, c := range statusAt(base).Components {
			for _, each := range c.SourceTypes {
				in[each.SourceType] += int(each.ReceivedBytes)
				out[each.SourceType] += int(each.SentBytes)
			}
		}
		isZero := func(_ string, bytes int) bool { return bytes == 0 }
		maps.DeleteFunc(in, isZero)
		maps.DeleteFunc(out, isZero)
		return maps.Equal(in, wantIn) && maps.Equal(out, wantOut)
	})
}

// awaitSize waits for some lines in a file, and gives their size without line ends.
func awaitSize(p *Program, name string, lines int) int {
	p.AwaitLines(name, lines)
	return len(strings.Join(p.Lines(name), ""))
}

const sshdLine = "Jan  4 06:55:46 gate sshd[242]: Failed password for root from 192.0.2.7 port 4022 ssh2"

func TestBytesCountUnderTheTypeThatARecordCameInAs(t *testing.T) {
	t.Parallel()
	p := Build(t, `import "github.com/pipec-dev/pipec/schema/ready"
sources: {
	for name in ["ssh", "routed", "plain", "sums"] {(name): {driver: "file", path: "\(name).in", watch: "20ms"}}
	ssh: source_type: "sshd"
	routed: {format: "json", routing: {default: "app", rules: [{match_field: ".message.kind", match_value: "noise", source_type: null}]}}
	plain: format: "json"
	sums: source_type: "counted"
	web: {driver: "http", listen: "127.0.0.1:0", anonymous: true}
}
parsers: sshd: ready.ocsf.sshd
pipelines: {
	ssh: [{from: "ssh"}, {to: "ssh"}]
	routed: [{from: "routed"}, {set: n: "int(n)"}, {select: ["n"]}, {to: "routed"}]
	plain: [{from: "plain"}, {to: "plain"}]
	sums: [{from: "sums"}, {summarize: n: "count()", every: "1s"}, {to: "sums"}]
	web: [{from: "web"}, {select: ["n"]}, {to: "web"}]
}
dead_letters: to: "letters"
sinks: {for name in ["ssh", "routed", "plain", "sums", "web", "letters"] {(name): {driver: "file", path: name}}}`)
	const good, failing, noise, own, bad = `{"n":"1","more":2}`, `{"n":"x"}`, `{"kind":"noise"}`, `{"source_type":"own"}`, "oops"
	p.Append("ssh.in", sshdLine+"\n")
	p.Append("routed.in", Text([]string{good, failing, noise, bad}))
	p.Append("plain.in", Text([]string{own, bad}))
	p.Append("sums.in", good+"\n")
	run, base := p.StartWithAdmin()
	converse(t, "http://"+run.Address(), []exchange{
		{"/", good, []string{"X-Source-Type", "first"}, 200, ""},
		{"/", good, []string{"X-Source-Type", "second"}, 200, ""},
	})
	p.AwaitLines("letters", 3)
	selected := len(`{"n":"1"}`)
	awaitBytes(t, base, map[string]int{
		"sshd": len(sshdLine), "app": len(good + failing), "(discarded)": len(noise), "(undecodable)": len(bad),
		"": len(own + bad), "counted": len(good), "first": len(good), "second": len(good),
	}, map[string]int{
		"sshd": awaitSize(p, "ssh", 1), "app": awaitSize(p, "routed", 1), "": len(own),
		"(summaries)": awaitSize(p, "sums", 1), "first": selected, "second": selected,
	})
}

func TestBytesKeepTheirTypeBehindADiskBufferAndAKafkaTopic(t *testing.T) {
	t.Parallel()
	kafka := startKafka(t)
	p := Build(t, `import "github.com/pipec-dev/pipec/schema/ready"
sources: {
	for name in ["sshd", "app", "cut"] {(name): {driver: "file", path: name, watch: "20ms", source_type: name}}
}
parsers: sshd: ready.ocsf.sshd
topics: {local: {}, remote: kafka: {brokers: [{env: "PEER"}], topic: "in"}}
pipelines: {
	sshd: [{from: "sshd"}, {publish: "local"}]
	app: [{from: "app"}, {publish: "local"}]
	cut: [{from: "cut"}, {select: ["n"]}, {publish: "local"}]
	buffered: [{subscribe: "local", buffer: "disk"}, {publish: "remote"}]
	last: [{subscribe: "remote"}, {to: "out"}]
}
sinks: out: {driver: "file", path: "out"}`)
	p.Env = []string{"PEER=" + kafka.Address()}
	const record, tagged = `{"n":1}`, `{"n":1,"source_type":"app"}`
	p.Append("sshd", Text([]string{sshdLine, sshdLine}))
	p.Append("app", Text([]string{record, record}))
	p.Append("cut", record+"\n")
	_, base := p.StartWithAdmin()
	awaitBytes(t, base,
		map[string]int{"sshd": 2 * len(sshdLine), "app": 2 * len(record), "cut": len(record)},
		map[string]int{"sshd": awaitSize(p, "out", 5) - 2*len(tagged) - len(record), "app": 2 * len(tagged), "(type not stored)": len(record)})
}

func TestAnEventsOwnTextNeverNamesASourceType(t *testing.T) {
	t.Parallel()
	p := Build(t, `sources: in: {driver: "file", path: "in", watch: "20ms"}
topics: all: {}
pipelines: a: [{from: "in"}, {publish: "all"}]
pipelines: b: [{subscribe: "all", buffer: "disk"}, {where: "source_type != null"}, {to: "out"}]
sinks: out: {driver: "file", path: "out"}`)
	const record = `{"source_type":"card 4111111111111111"}`
	p.Append("in", record+"\n")
	_, base := p.StartWithAdmin()
	awaitBytes(t, base, map[string]int{"": len(record)}, map[string]int{"(type not stored)": len(record)})
}

func TestAReplayCountsBytesOutUnderTheirTypeAndNoneInAgain(t *testing.T) {
	t.Parallel()
	p := Build(t, `sources: {for name in ["parsed", "plain"] {(name): {driver: "file", path: name, watch: "20ms", source_type: name}}}
tables: known: {path: "known.csv", key: "k"}
_check: {if: "lookup('known', k) == null", then: [{fail: "unknown"}]}
parsers: parsed: steps: [_check]
pipelines: {parsed: [{from: "parsed"}, {select: ["k"]}, {to: "out"}], plain: [{from: "plain"}, _check, {select: ["k"]}, {to: "out"}]}
sinks: out: {driver: "file", path: "out"}`)
	const record = `{"k":"new"}`
	p.Append("known.csv", "k,v\nold,1\n")
	p.Append("parsed", record+"\n")
	p.Append("plain", record+"\n")
	first := p.Start()
	p.AwaitLines(DeadLetters, 2)
	first.Stop()

	p.Append("known.csv", "new,2\n")
	_, base := p.StartWithAdmin()
	Await(t, "the start", func() bool { return statusAt(base).State == "running" })
	converse(t, base, []exchange{{"/replay", " ", []string{admin.ReplayHeader, "1"}, 200, `"delivered":2`}})
	awaitBytes(t, base, map[string]int{}, map[string]int{"parsed": len(record), "plain": len(record)})
}
