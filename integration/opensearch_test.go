//go:build integration

package integration_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

// startOpenSearch runs a copy of conda-forge's package, since OpenSearch writes to its home and refuses to run as root.
func startOpenSearch(t *testing.T) *searchServer {
	script, err := exec.LookPath("opensearch")
	Must(t, err)
	prefix := filepath.Dir(filepath.Dir(script))
	folder, err := os.MkdirTemp("", "opensearch") //nolint:usetesting // another user must be able to enter it
	Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(folder) })
	home := filepath.Join(folder, "home")
	tool(t, folder, "", "cp", "-RL", filepath.Join(prefix, "libexec/opensearch"), home)
	tool(t, home, "", "mkdir", "-p", "plugins", "logs", "tmp")
	var user *syscall.Credential
	if os.Getuid() == 0 {
		const nobody = 65534
		user = &syscall.Credential{Uid: nobody, Gid: nobody}
		tool(t, folder, "", "chown", "-R", fmt.Sprint(nobody), folder)
	}
	address := FreeAddress(t)
	server := &searchServer{t: t, url: "http://" + address, health: "/_cluster/health?wait_for_status=yellow&timeout=1s"}
	server.command = func() *exec.Cmd {
		cmd := exec.Command(filepath.Join(home, "bin/opensearch"), "-Ediscovery.type=single-node", "-Enetwork.host=127.0.0.1",
			"-Ehttp.port="+strings.TrimPrefix(address, "127.0.0.1:"), "-Etransport.port=0", "-Ecluster.routing.allocation.disk.threshold_enabled=false")
		cmd.Dir = home
		cmd.Env = []string{
			"PATH=/usr/bin:/bin", "OPENSEARCH_JAVA_HOME=" + filepath.Join(prefix, "lib/jvm"), "OPENSEARCH_TMPDIR=" + filepath.Join(home, "tmp"),
			"OPENSEARCH_JAVA_OPTS=-Xms768m -Xmx768m -XX:TieredStopAtLevel=1",
		}
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: user}
		return cmd
	}
	server.start()
	return server
}

func (s *searchServer) countDocuments(index string) int {
	s.call(http.MethodPost, "/"+index+"/_refresh", "")
	_, reply := s.call(http.MethodGet, "/"+index+"/_count", "")
	var counted struct{ Count int }
	_ = json.Unmarshal([]byte(reply), &counted) // a missing index has none
	return counted.Count
}

// documents gives the sources of all documents, in the order of their field n.
func (s *searchServer) documents(index string) (sources []string) {
	for after := json.RawMessage("[-1]"); ; {
		var page struct {
			Hits struct {
				Hits []struct {
					Source json.RawMessage `json:"_source"`
					Sort   json.RawMessage
				}
			}
		}
		query := fmt.Sprintf(`{"size":10000,"sort":["n"],"search_after":%s}`, after)
		Must(s.t, json.Unmarshal([]byte(s.must(http.MethodPost, "/"+index+"/_search", query)), &page))
		if len(page.Hits.Hits) == 0 {
			return sources
		}
		for _, hit := range page.Hits.Hits {
			sources = append(sources, string(hit.Source))
			after = hit.Sort
		}
	}
}

func TestOpenSearch(t *testing.T) {
	t.Parallel()
	server := startOpenSearch(t)
	const mappings = `"template":{"mappings":{"properties":{"n":{"type":"long"},"port":{"type":"integer"}}}}`
	server.must(http.MethodPut, "/_index_template/plain", `{"index_patterns":["logs-plain"],`+mappings+`}`)
	server.must(http.MethodPut, "/_index_template/stream", `{"index_patterns":["logs-stream"],"data_stream":{},`+mappings+`}`)
	server.must(http.MethodPut, "/_ingest/pipeline/checks", `{"processors":[{"drop":{"if":"ctx.port == 1"}},{"fail":{"if":"ctx.port == 2","message":"marker"}}]}`)
	built := Build(t, `sources: in: {driver: "file", path: "in", watch: "50ms"}
pipelines: a: [{from: "in"}, {to: "out"}]
sinks: out: {driver: "elasticsearch", url: {env: "PEER"}, index: "logs-{kind}", id: "n", pipeline: {env: "PIPELINE", default: "_none"}}`)
	fresh := func(t *testing.T, env ...string) *Program {
		p := built.Fresh(t)
		p.Env = append(env, "PEER="+server.url)
		return p
	}

	t.Log("an index and a data stream get every good event once, across a restart")
	p := fresh(t)
	events, good, bad := openSearchEvents(100_000)
	run := server.sendAcrossRestart(p, events, len(good), func() int { return server.countDocuments("logs-*") })
	expectLetters(t, p, bad, "mapper_parsing_exception", "@timestamp", "capital letter")
	Equal(t, server.documents("logs-*"), good)

	t.Log("a repeat is delivered, and is not stored")
	p.Append("in", Text(append(good[:100:100], `{"n":100000,"kind":"plain"}`)))
	Await(t, "the new event", func() bool { return server.countDocuments("logs-*") > len(good) })
	run.Stop()
	if stored, letters := server.countDocuments("logs-*"), len(p.Lines(DeadLetters)); stored != len(good)+1 || letters != len(bad) {
		t.Errorf("there are %d documents and %d dead letters", stored, letters)
	}

	for _, c := range []struct{ kind, pipeline, harm, cure, advice string }{
		{"blocked", "_none", `PUT /logs-blocked/_settings {"index.blocks.write":true}`, `PUT /logs-blocked/_settings {"index.blocks.write":false}`, "blocked or read-only"},
		{"closed", "_none", "POST /logs-closed/_close ", "POST /logs-closed/_open ", "open the index"},
		{"piped", "late", "GET / ", `PUT /_ingest/pipeline/late {"processors":[]}`, "create the ingest pipeline"},
	} {
		t.Log("it waits for an index that is", c.kind)
		apply := func(call string) {
			parts := strings.SplitN(call, " ", 3)
			server.must(parts[0], parts[1], parts[2])
		}
		server.must(http.MethodPut, "/logs-"+c.kind, "")
		apply(c.harm)
		p = fresh(t, "PIPELINE="+c.pipeline)
		p.Append("in", fmt.Sprintf(`{"n":1,"kind":%q}`+"\n", c.kind))
		run = p.Start()
		run.AwaitLog(c.advice)
		apply(c.cure)
		Await(t, "the event", func() bool { return server.countDocuments("logs-"+c.kind) == 1 })
		run.Stop()
	}

	t.Log("an ingest pipeline may drop an event, or fail on it")
	p = fresh(t, "PIPELINE=checks")
	events = []string{`{"n":1,"kind":"checked","port":1}`, `{"n":2,"kind":"checked","port":2}`, `{"n":3,"kind":"checked","port":3}`}
	p.Append("in", Text(events))
	run = p.Start()
	expectLetters(t, p, events[1:2], "the ingest pipeline fails")
	run.Stop()
	if stored := server.countDocuments("logs-checked"); stored != 1 {
		t.Errorf("%d events have passed the pipeline", stored)
	}
}

func openSearchEvents(count int) (all, good, bad []string) {
	for n := range count {
		kind, rest := [...]string{"plain", "stream"}[n%2], `"@timestamp":"2026-01-01T00:00:00Z","port":443`
		switch n % 1000 {
		case 0:
			rest = `"port":"marker"`
		case 1:
			rest = `"note":"marker"`
		case 2:
			kind = "Marker"
		}
		event := fmt.Sprintf(`{"n":%d,"kind":%q,%s}`, n, kind, rest)
		all = append(all, event)
		if strings.Contains(event, "arker") {
			bad = append(bad, event)
		} else {
			good = append(good, event)
		}
	}
	return all, good, bad
}
