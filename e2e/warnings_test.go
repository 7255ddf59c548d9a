package e2e_test

import (
	"net/http"
	"os"
	"strings"
	"testing"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

// awaitWarning waits until a component's error or warnings have a text.
func awaitWarning(t *testing.T, base, name, text string) {
	t.Helper()
	Await(t, name+" to warn of "+text, func() bool {
		c := componentAt(base, name)
		return strings.Contains(c.Error+strings.Join(c.Warnings, "\n"), text)
	})
}

func awaitCalm(t *testing.T, base, name string) {
	t.Helper()
	Await(t, name+" to clear its alarms", func() bool {
		c := componentAt(base, name)
		return c.Name == name && c.Error == "" && c.Warnings == nil
	})
}

func TestWarningsComeAndGoWithTheirCauses(t *testing.T) {
	t.Parallel()
	r := startReceiver(t)
	p := Build(t, `sources: in: {driver: "file", path: "logs/*.log", watch: "20ms", format: "json"}
tables: names: {path: "names.csv", key: "k", reload: "20ms"}
topics: all: {}
pipelines: {
	a: [{from: "in"}, {set: {row: "lookup('names', 'x')"}}, {publish: "all"}]
	b: [{subscribe: "all", buffer: "disk"}, {to: "web"}]
	c: [{subscribe: "all"}, {to: "files"}]
}
sinks: web: {driver: "http", url: {env: "PEER"}}
sinks: files: {driver: "file", path: "out/{host}.log"}`)
	p.Env = []string{"PEER=" + r.url()}
	p.Append("names.csv", "k,v\nx,1\n")
	r.refuseWith(http.StatusServiceUnavailable)
	_, base := p.StartWithAdmin()

	awaitWarning(t, base, "sources.in", "the folder logs does not exist")
	Must(t, os.Mkdir(p.Path("logs"), 0o700))
	awaitCalm(t, base, "sources.in")

	p.Append("logs/a.log", strings.Repeat(`{"n":1}`+"\n", 20))
	awaitWarning(t, base, "sinks.files", "its last 20 events")
	p.Append("logs/a.log", `{"host":"a"}`+"\n")
	awaitCalm(t, base, "sinks.files")

	Must(t, os.Rename(p.Path("names.csv"), p.Path("away")))
	awaitWarning(t, base, "tables.names", "the old version stays in use")
	Must(t, os.Rename(p.Path("away"), p.Path("names.csv")))
	awaitCalm(t, base, "tables.names")

	awaitWarning(t, base, "buffers.b", "B, 0% of max_disk, whose oldest event has waited for at least ")
	r.refuseWith(0)
	awaitCalm(t, base, "buffers.b")
}

func TestAStalledDestinationRaisesAlarmsOfDropsAndOf503(t *testing.T) {
	t.Parallel()
	r := startReceiver(t)
	p := Build(t, `sources: web: {driver: "http", listen: "127.0.0.1:0", anonymous: true}
sources: flood: {driver: "file", path: "in", watch: "20ms"}
topics: all: {}
pipelines: {
	web: [{from: "web"}, {to: "web"}]
	flood: [{from: "flood"}, {publish: "all"}]
	lossy: [{subscribe: "all", buffer: "drop"}, {to: "lossy"}]
}
sinks: {for name in ["web", "lossy"] {(name): {driver: "http", url: {env: "PEER"}}}}
limits: memory: 16Mi`)
	p.Env = []string{"PEER=" + r.url()}
	r.stall.Lock()
	run, base := p.StartWithAdmin()
	web := "http://" + run.Address()
	go request(web, "{}")
	p.Append("in", Text(Events(0, 100_000)))

	awaitWarning(t, base, "pipelines.lossy", "dropping events")
	Await(t, "the overload", func() bool { return componentAt(base, "sources.web").Blocked })
	converse(t, web, []exchange{{"/", "{}", nil, 503, ""}})
	awaitWarning(t, base, "sources.web", "it answers senders with 503")

	t.Log("a sink is no longer stalled once it has delivered something")
	Await(t, "the stall", func() bool { return componentAt(base, "sinks.web").Stalled })
	r.stall.Unlock()
	Await(t, "the delivery", func() bool { return componentAt(base, "sinks.web").Sent > 0 })
	if componentAt(base, "sinks.web").Stalled {
		t.Error("the sink is still stalled")
	}
}

func TestASourceThatWaitsInsideALargeRequestHasCountedWhatItSent(t *testing.T) {
	t.Parallel()
	r := startReceiver(t)
	p := Build(t, `sources: web: {driver: "http", listen: "127.0.0.1:0", anonymous: true}
pipelines: a: [{from: "web"}, {set: wide: "'`+strings.Repeat("x", 10_000)+`'"}, {to: "out"}]
sinks: out: {driver: "http", url: {env: "PEER"}}`)
	p.Env = []string{"PEER=" + r.url()}
	r.stall.Lock()
	defer r.stall.Unlock()
	run, base := p.StartWithAdmin()
	go request("http://"+run.Address(), Text(Events(0, 20_000)))
	Await(t, "the stall", func() bool { return componentAt(base, "sinks.out").Stalled })
	sent := componentAt(base, "pipelines.a").Sent
	received := min(componentAt(base, "pipelines.a").Received, componentAt(base, "sources.web").Received)
	if sent == 0 || received < sent {
		t.Errorf("%d events were sent, and %d received", sent, received)
	}
}

func TestALoadBalanceMemberFailsUntilItDelivers(t *testing.T) {
	t.Parallel()
	good, bad := startReceiver(t), startReceiver(t)
	p := Build(t, `sources: in: {driver: "file", path: "in", watch: "20ms"}
pipelines: a: [{from: "in"}, {load_balance: ["good", "bad"]}]
sinks: {good: {driver: "http", url: {env: "GOOD"}}, bad: {driver: "http", url: {env: "BAD"}}}`)
	p.Env = []string{"GOOD=" + good.url(), "BAD=" + bad.url()}
	bad.refuseWith(http.StatusServiceUnavailable)
	_, base := p.StartWithAdmin()
	sendUntil := func(what string, holds func() bool) {
		Await(t, what, func() bool {
			p.Append("in", "{}\n")
			return holds()
		})
	}
	sendUntil("an attempt", func() bool { return bad.seen() > 0 })
	awaitWarning(t, base, "sinks.bad", "at its last attempt, ")
	bad.refuseWith(0)
	sendUntil("a delivery", func() bool { return componentAt(base, "sinks.bad").Sent > 0 })
	awaitCalm(t, base, "sinks.bad")
}
