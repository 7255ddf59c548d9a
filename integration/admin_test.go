//go:build integration

package integration_test

import (
	"flag"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

var screenshot = flag.String("screenshot", "", "keep a picture of the status page in this `file`")

func TestAStalledSinkShowsInThePageTopAndMetrics(t *testing.T) {
	p := Build(t, `name: "sensor"
sources: eve: {driver: "file", path: "in", watch: "20ms", routing: {default: "other", rules: [
	{match_field: ".message.kind", match_value: "a", source_type: "<b>alert</b>\u202e"},
	{match_field: ".message.kind", match_value: "<i>", source_type: null},
]}}
topics: events: {}
pipelines: {
	ingest: [{from: "eve"}, {publish: "events"}]
	keep: [{subscribe: "events"}, {to: "archive"}]
	forward: [{subscribe: "events"}, {where: "n % 2 == 0"}, {to: "siem"}]
}
sinks: {archive: {driver: "store", path: "archive"}, siem: {driver: "http", url: {env: "PEER"}}}
limits: memory: 16Mi`)
	p.Env = []string{"PEER=http://" + FreeAddress(t)}
	p.Append("in", "oops\n"+Text(Events(0, 500_000)))
	run, base := p.StartWithAdmin()
	run.AwaitLog("holds up what feeds it")

	page := openBrowser(t, base, 1200)
	page.await(`document.querySelector('.node.stalled[data-name="sinks.siem"]') !== null`)
	page.await(`document.querySelector('.edge.blocked[data-to="sinks.siem"]') !== null`)
	page.awaitText("#trouble", `sinks.siem is stalled: .*refused`)
	page.awaitText("#letters", `^1 since the start.*dead-letters.ndjson\n.*pipec tap dead_letters.*\nWaiting in .*: 1 .*\n.*pipec replay --admin 127`)
	page.awaitText("#types", `<b>alert</b>\\u202e\t[1-9][\d,]*\t[1-9]`)
	page.awaitText("#reasons", `invalid JSON|not a JSON`)
	page.awaitText("#rules", `0\t.message.kind == "a"\ttag as <b>alert</b>\\u202e\t`)
	page.awaitText("#rules", `1\t.message.kind == "<i>"\tdiscard\t`)
	page.awaitText("#rules", `default\totherwise\ttag as other\t`)
	page.awaitText("#components tbody", `^stalled\tsinks.siem\t[^]*pipelines.ingest\t[^]*topics.events\t[^]*pipelines.keep\t[^]*sinks.archive\t`)
	if *screenshot != "" {
		page.awaitText("#components", `sinks.siem\t\d`)
		Must(t, os.WriteFile(*screenshot, page.call("Page.captureScreenshot", "{}").Result.Data, 0o600))
	}

	page.resize(375)
	page.await(`innerWidth === 375 && document.documentElement.scrollWidth <= innerWidth`)
	page.await(`[...document.querySelectorAll(".node text")].every(text => text.getAttribute("font-size") * text.getScreenCTM().a >= 9)`)

	response, err := http.Get(base + "/metrics")
	Must(t, err)
	defer response.Body.Close()
	metrics, err := io.ReadAll(response.Body)
	Must(t, err)
	tool(t, p.Dir, string(metrics), "promtool", "check", "metrics")
	if !strings.Contains(string(metrics), `pipec_stalled{component="sinks.siem"} 1`) {
		t.Errorf("the sink is not stalled in:\n%s", metrics)
	}
	if table := tool(t, p.Dir, "", buildPipec(t), "top", "--admin", base); !regexp.MustCompile(`STALLED +sinks.siem `).MatchString(table) {
		t.Errorf("the sink is not stalled in:\n%s", table)
	}
}
