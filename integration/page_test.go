//go:build integration

package integration_test

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

const watchingSpec = `name: "watching"
sources: eve: {driver: "file", path: "in", watch: "20ms", source_type: "app"}
pipelines: first: [{from: "eve"}, {to: "out"}]
sinks: out: {driver: "file", path: "out"}`

func TestThePageFollowsAHangADeathAndARedeploy(t *testing.T) {
	p := Build(t, watchingSpec)
	p.Append("in", Text(Events(0, 3)))
	run, base := p.StartWithAdmin()
	page := openBrowser(t, base, 1100)
	page.awaitText("#state", "^running")
	page.awaitText("#components", `ok\tsinks.out\t0\t0\t`)

	t.Log("a table that is paused when the program hangs loses its rates once the selection ends")
	page.evaluate(`getSelection().selectAllChildren(document.querySelector("#components tbody"))`)
	run.Signal(syscall.SIGSTOP)
	page.awaitText("#state", "^no answer")
	page.evaluate(`getSelection().removeAllRanges()`)
	page.awaitText("#components", `unknown\tsinks.out\t\?\t\?\t`)
	page.await(`!document.querySelector("figure").textContent.includes("events/s")`)
	run.Signal(syscall.SIGCONT)
	page.awaitText("#state", "^running")
	run.Kill()
	page.awaitText("#silence", "has not answered since")

	next := Build(t, strings.Replace(watchingSpec, "first", "second", 1))
	next.Append("in", Text(Events(0, 3)))
	next.Start("--admin", strings.TrimPrefix(base, "http://"))
	page.awaitText("#state", "^running")
	page.await(`document.querySelector('.node[data-name="pipelines.second"]') !== null`)
}

func TestASelectionInThePageOutlivesRefreshes(t *testing.T) {
	p := Build(t, watchingSpec)
	p.Append("in", Text(Events(0, 3)))
	_, base := p.StartWithAdmin()
	page := openBrowser(t, base, 1100)
	page.awaitText("#components", `sinks.out\t0\t0\t3\t0\t3\t`)
	selected := page.evaluate(`getSelection().selectAllChildren(document.querySelector("#components tbody")); getSelection().toString()`)

	p.Append("in", Text(Events(3, 7)))
	page.await(`latest.components.every(component => !component.name.startsWith("sinks.out") || component.sent === 7)`)
	page.await(`document.querySelector("#components").classList.contains("paused")`)
	page.await(`document.querySelector("#paused").checkVisibility()`)
	if now := page.evaluate(`getSelection().toString()`); now != selected || !strings.Contains(now, "sinks.out") {
		t.Errorf("the selection was %s, and is %s", selected, now)
	}
	page.evaluate(`getSelection().removeAllRanges()`)
	page.awaitText("#components", `sinks.out\t\d+\t\d+\t7\t0\t7\t`)
}

func TestAPhoneShowsTheTroubleAmongFortyPipelines(t *testing.T) {
	p := Build(t, `import "list"
sources: in: {driver: "file", path: "in", watch: "20ms"}
topics: all: {}
pipelines: ingest: [{from: "in"}, {publish: "all"}]
for i in list.Range(1, 41, 1) {
	pipelines: "tenant_production_eu_west_\(i)": [{subscribe: "all"}, if i == 33 {{set: n: "int(n)"}}, {to: "out"}]
}
sinks: out: {driver: "file", path: "out"}`)
	_, base := p.StartWithAdmin()
	page := openBrowser(t, base, 360)
	awaitInSight := func(selector, frame string) {
		t.Helper()
		page.await(fmt.Sprintf(`{
			const box = document.querySelector(%q).getBoundingClientRect();
			const frame = document.querySelector(%q).getBoundingClientRect();
			const [x, y] = [(box.left + box.right) / 2, (box.top + box.bottom) / 2];
			x > frame.left && x < frame.right && y > frame.top && y < frame.bottom;
		}`, selector, frame))
	}
	awaitInSight(`.node[data-name="sources.in"]`, "figure")

	p.Append("in", `{"n":"x"}`+"\n")
	page.awaitText("#components tbody", `^warning\tpipelines.tenant_production_eu_west_33\t[^]*west_2\t[^]*west_10\t`)
	awaitInSight(`.node[data-name="pipelines.tenant_production_eu_west_33"]`, "figure")
	awaitInSight("#components td", "body")
	page.await(`document.querySelector("#reasons td:nth-child(2)").offsetWidth >= 250`)
}
