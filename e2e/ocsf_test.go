package e2e_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

func TestHECAndReplayFindTheSourceTypeOfAnOCSFEvent(t *testing.T) {
	t.Parallel()
	bodies := make(chan string, 8)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a short body fails the comparison
		bodies <- string(body)
		_, _ = io.WriteString(w, `{"text":"Success","code":0}`)
	}))
	defer server.Close()
	p := Build(t, `sources: in: {driver: "stdin", source_type: "app"}
parsers: app: steps: [{ocsf: "base_event", map: {time: 0, activity_id: 0, severity_id: 1, metadata: product: name: value: "p"}}]
pipelines: main: [{from: "in"}, `+breakable+`, {to: "out"}]
sinks: out: {driver: "splunk_hec", url: env: "URL", token: secret: "FIXED"}`)
	p.Env = []string{"URL=" + server.URL}
	runFixedOrNot(p, "1", `{"n":1}`).Expect(0)
	direct := <-bodies
	if !strings.Contains(direct, `"sourcetype":"app"`) || strings.Count(direct, `"source_type"`) != 1 {
		t.Errorf("the event should have its type once, and the envelope too: %s", direct)
	}

	runFixedOrNot(p, "no", `{"n":1}`).Expect(3)
	runFixedOrNot(p, "1", "", "--replay").Expect(0, "1 delivered")
	Equal(t, Lines(<-bodies), Lines(direct))
}

func TestAFallbackToBaseEventIsLoggedWithItsReason(t *testing.T) {
	t.Parallel()
	p := Build(t, `sources: in: driver: "stdin"
let login = {time: 0, activity_id: 1, severity_id: 1, metadata: product: name: value: "p", user: name: "u", service: name: value: "s"}
pipelines: main: [{from: "in"}, {ocsf: "authentication", otherwise: "base_event", map: login}, {to: "out"}]
sinks: out: driver: "stdout"`)
	p.Run(strings.NewReader(`{"n":1}`)).Expect(0, "ocsf authentication falls back to base_event: the event needs a valid user")
}
