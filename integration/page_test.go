//go:build integration

package integration_test

import (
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

	run.Signal(syscall.SIGSTOP)
	page.awaitText("#state", "^no answer")
	page.awaitText("#components", `sinks.out\t\?\t\?\t`)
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
	if now := page.evaluate(`getSelection().toString()`); now != selected || !strings.Contains(now, "sinks.out") {
		t.Errorf("the selection was %s, and is %s", selected, now)
	}
	page.evaluate(`getSelection().removeAllRanges()`)
	page.awaitText("#components", `sinks.out\t\d+\t\d+\t7\t0\t7\t`)
}
