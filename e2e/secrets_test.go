package e2e_test

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

func TestNeitherSecretsNorDroppedFieldsShowAnywhere(t *testing.T) {
	const marker = "hunter2-marker"
	t.Setenv("TOKEN", marker) // the build must not take it in
	r := startReceiver(t)
	r.answer = func(w http.ResponseWriter, request *http.Request, _ []string) []string {
		http.Error(w, "refused "+request.Header.Get("Authorization"), http.StatusForbidden)
		return nil
	}
	p := Build(t, `sources: in: {driver: "http", listen: "127.0.0.1:0", tokens: [{secret: "TOKEN"}]}
topics: all: {}
pipelines: a: [{from: "in"}, {drop: ["password"]}, {set: {id: "hmac_sha256('kim', secret('TOKEN'))", n: "int(n)"}}, {publish: "all"}]
pipelines: {for sink in ["hec", "web", "broker"] {(sink): [{subscribe: "all", buffer: "disk"}, {to: sink}]}}
sinks: hec: {driver: "splunk_hec", url: {env: "PEER"}, token: secret: "TOKEN"}
sinks: web: {driver: "http", url: {env: "PEER"}, token: secret: "TOKEN"}
sinks: broker: {driver: "kafka", brokers: [{env: "BROKER"}], topic: "t", sasl: {mechanism: "plain", username: "u", password: secret: "TOKEN"}}`)
	p.Env = []string{"TOKEN=" + marker, "PEER=" + r.url(), "BROKER=" + FreeAddress(t)}
	run, base := p.StartWithAdmin("--drain-timeout=100ms")
	converse(t, "http://"+run.Address(), []exchange{
		{"/", `{"password":"` + marker + `","n":1}{"password":"` + marker + `","n":"x"}`, auth("Bearer " + marker), 200, "accepted"},
		{"/", "{}", auth("Bearer " + marker + "x"), 401, "token"},
	})
	Await(t, "both refusals", func() bool {
		return componentAt(base, "sinks.hec").Error != "" && componentAt(base, "sinks.web").Error != ""
	})
	places := map[string]string{}
	for _, path := range []string{"/", "/status.json", "/metrics", "/readyz", "/debug/pprof/goroutine?debug=2"} {
		_, places[path] = request(base+path, "")
	}
	run.Signal(os.Interrupt).Exit()
	places["the log"] = run.Log()
	for _, root := range []string{p.Binary, p.Dir} {
		Must(t, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			content, _ := os.ReadFile(path)
			places[path] = string(content)
			return err
		}))
	}
	if len(p.Lines(DeadLetters)) != 1 {
		t.Error("there should be one dead letter")
	}
	for place, text := range places {
		if strings.Contains(text, marker) {
			t.Errorf("%s has the marker", place)
		}
	}
}
