//go:build integration

package integration_test

import (
	"flag"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

var screenshot = flag.String("screenshot", "", "keep a picture of the status page in this `file`")

func TestAStalledSinkShowsInThePageTopAndMetrics(t *testing.T) {
	p := Build(t, `name: "sensor"
sources: eve: {driver: "file", path: "in", watch: "20ms", routing: {default: "other", rules: [{match_field: ".message.kind", match_value: "a", source_type: "<b>alert</b>"}]}}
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

	browser := []string{"chromium", "--headless", "--no-sandbox", "--user-data-dir=" + p.Path("browser"), "--virtual-time-budget=2500",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-background-networking", "--no-proxy-server", "--window-size=1100,900", base}
	page := tool(t, p.Dir, "", append(browser, "--dump-dom")...)
	for _, mark := range []string{
		`class="[^"]*stalled[^"]*" data-name="sinks.siem"`, `class="[^"]*blocked[^"]*"[^>]* data-to="sinks.siem"`,
		`sinks.siem is stalled: .*refused`, `<td>&lt;b&gt;alert&lt;/b&gt;</td>`, `<td>invalid JSON|<td>not a JSON`,
	} {
		if !regexp.MustCompile(mark).MatchString(page) {
			t.Errorf("the page lacks %s:\n%s", mark, page)
		}
	}
	if *screenshot != "" {
		tool(t, p.Dir, "", append(browser, "--screenshot="+*screenshot)...)
	}

	response, err := http.Get(base + "/metrics")
	Must(t, err)
	defer response.Body.Close()
	metrics, err := io.ReadAll(response.Body)
	Must(t, err)
	tool(t, p.Dir, string(metrics), "promtool", "check", "metrics")
	if !strings.Contains(string(metrics), `pipec_stalled{component="sinks.siem"} 1`) {
		t.Errorf("the sink is not stalled in:\n%s", metrics)
	}
	if table := tool(t, p.Dir, "", buildPipec(t), "top", "--admin", base); !regexp.MustCompile(`sinks.siem .*STALLED`).MatchString(table) {
		t.Errorf("the sink is not stalled in:\n%s", table)
	}
}
