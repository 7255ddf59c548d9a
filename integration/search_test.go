//go:build integration

package integration_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

// searchServer is a real server that a test can query and restart.
type searchServer struct {
	t   *testing.T
	url string
	// command gives the same command for each start, and health is a path that answers 200 once it is ready.
	command func() *exec.Cmd
	health  string
	running *exec.Cmd
}

func (s *searchServer) start() {
	log, err := os.CreateTemp(s.t.TempDir(), "log")
	Must(s.t, err)
	defer log.Close()
	cmd := s.command()
	cmd.Stdout = log
	cmd.Stderr = log
	Must(s.t, cmd.Start())
	s.running = cmd
	s.t.Cleanup(func() {
		_ = cmd.Process.Kill() // it may have been stopped
		_ = cmd.Wait()
	})
	isReady := eventually(func() bool {
		status, _ := s.call(http.MethodGet, s.health, "")
		return status == http.StatusOK
	})
	if !isReady {
		text, _ := os.ReadFile(log.Name())
		s.t.Fatalf("%s does not start:\n%s", cmd.Path, text)
	}
}

func (s *searchServer) stop() {
	Must(s.t, s.running.Process.Signal(syscall.SIGTERM))
	_ = s.running.Wait() // the status may be the signal's
}

// call gives a status of 0 if there is no answer.
func (s *searchServer) call(method, path, body string) (status int, reply string) {
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body))
	Must(s.t, err)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body) // a short reply fails the test that reads it
	return response.StatusCode, string(text)
}

func (s *searchServer) must(method, path, body string) string {
	s.t.Helper()
	status, reply := s.call(method, path, body)
	if status != http.StatusOK {
		s.t.Fatalf("%s %s: %d %s", method, path, status, reply)
	}
	return reply
}

// eventually has the patience for a Java server on a busy machine.
func eventually(holds func() bool) bool {
	for deadline := time.Now().Add(5 * time.Minute); time.Now().Before(deadline); time.Sleep(300 * time.Millisecond) {
		if holds() {
			return true
		}
	}
	return false
}

// sendAcrossRestart has the program send the first half of some events, and the second while the server restarts.
// It waits until stored counts the good ones, of which each half has the same number.
func (s *searchServer) sendAcrossRestart(p *Program, events []string, good int, stored func() int) *Process {
	run := p.Start()
	await := func(want int) {
		if !eventually(func() bool { return stored() >= want }) {
			s.t.Fatalf("%d events of %d are stored:\n%s", stored(), want, run.Log())
		}
	}
	p.Append("in", Text(events[:len(events)/2]))
	await(good / 2)
	s.stop()
	p.Append("in", Text(events[len(events)/2:]))
	run.AwaitLog("will keep trying")
	s.start()
	await(good)
	return run
}

// expectLetters requires the dead letters' events, and that each reason has one of some phrases and no value.
func expectLetters(t *testing.T, p *Program, want []string, phrases ...string) {
	t.Helper()
	p.AwaitLines(DeadLetters, len(want))
	var got []string
	found := map[string]bool{}
	for _, line := range p.Lines(DeadLetters) {
		var letter struct{ Raw, Reason string }
		Must(t, json.Unmarshal([]byte(line), &letter))
		got = append(got, letter.Raw)
		for _, phrase := range phrases {
			found[phrase] = found[phrase] || strings.Contains(letter.Reason, phrase)
		}
		if strings.Contains(strings.ToLower(letter.Reason), "marker") {
			t.Errorf("a reason quotes a value: %s", letter.Reason)
		}
	}
	EqualUnordered(t, got, want)
	for _, phrase := range phrases {
		if !found[phrase] {
			t.Errorf("no reason has %q", phrase)
		}
	}
}

func TestVictoriaLogsTakesLokisPush(t *testing.T) {
	t.Parallel()
	address, folder := FreeAddress(t), t.TempDir()
	server := &searchServer{t: t, url: "http://" + address, health: "/health", command: func() *exec.Cmd {
		return exec.Command("victoria-logs", "-httpListenAddr", address, "-storageDataPath", folder, "-loki.disableMessageParsing")
	}}
	server.start()
	p := Build(t, `sources: in: {driver: "file", path: "in", watch: "50ms"}
pipelines: a: [{from: "in"}, {to: "out"}]
sinks: out: {driver: "loki", url: {env: "PEER"}, labels: app: "app", time: "time", body: "message"}`)
	p.Env = []string{"PEER=" + server.url + "/insert"}

	var events, good, bad []string
	start := time.Now().Add(-2 * time.Hour).Truncate(time.Second).UTC()
	for n := range 100_000 {
		app, message := fmt.Sprintf(`a"},%d`, n%7), fmt.Sprintf("line %d\n\t\"é\"", n)
		at := start.Add(time.Duration(n) * 70 * time.Millisecond).Format(time.RFC3339Nano)
		switch n % 1000 {
		case 1:
			app = strings.Repeat("marker", 400)
		case 2:
			at = "marker"
		}
		event := fmt.Sprintf(`{"app":%q,"time":%q,"message":%q}`, app, at, message)
		events = append(events, event)
		if strings.Contains(event, "marker") {
			bad = append(bad, event)
		} else {
			good = append(good, event)
		}
	}
	run := server.sendAcrossRestart(p, events, len(good), func() int {
		var row struct {
			N int `json:",string"`
		}
		_, reply := server.call(http.MethodGet, "/select/logsql/query?query=*|stats+count()+n", "")
		_ = json.Unmarshal([]byte(reply), &row) // no count is 0
		return row.N
	})
	run.Stop()

	var got []string
	for _, line := range Lines(server.must(http.MethodGet, "/select/logsql/query?query=*", "")) {
		var row struct {
			App     string
			Time    string `json:"_time"`
			Message string `json:"_msg"`
		}
		Must(t, json.Unmarshal([]byte(line), &row))
		got = append(got, fmt.Sprintf(`{"app":%q,"time":%q,"message":%q}`, row.App, row.Time, row.Message))
	}
	EqualUnordered(t, Distinct(got), good)
	expectLetters(t, p, bad, "the label app is longer", "the time is neither")
}
