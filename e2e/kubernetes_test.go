package e2e_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	. "github.com/pipec-dev/pipec/internal/programtest"
	"github.com/pipec-dev/pipec/internal/standin"
)

// node is a program, with the API server and the logs that it reads.
type node struct {
	*Program
	t   *testing.T
	api *standin.Kubernetes
}

func newNode(t *testing.T, p *Program) *node {
	api, err := standin.StartKubernetes()
	Must(t, err)
	t.Cleanup(func() { _ = api.Close() })
	n := &node{t: t, api: api}
	if p != nil {
		n.attach(p.Fresh(t))
		n.Env = n.variables()
	}
	return n
}

func (n *node) attach(p *Program) {
	n.Program = p
	Must(n.t, os.MkdirAll(p.Path("pods"), 0o700))
}

func (n *node) variables() []string {
	return []string{"PEER=http://" + n.api.Address(), "NODE_NAME=n1", "POD_NAME=collector", "POD_NAMESPACE=shop"}
}

func podOf(name, app string) standin.Pod {
	return standin.Pod{Namespace: "shop", Name: name, UID: "uid-" + name, Labels: map[string]string{"app": app}}
}

func logOf(pod standin.Pod) string { return "pods/" + pod.Folder() + "/main/0.log" }

func criLines(stream string, messages ...string) string {
	var text strings.Builder
	for _, message := range messages {
		fmt.Fprintf(&text, "2026-03-02T08:00:00.000000001Z %s F %s\n", stream, message)
	}
	return text.String()
}

func (n *node) print(pod standin.Pod, messages ...string) {
	n.Append(logOf(pod), criLines("stdout", messages...))
}

// await waits for a line in the file "out".
func (n *node) await(line string) {
	Await(n.t, line, func() bool { return slices.Contains(n.Lines("out"), line) })
}

// awaitSaved waits until the program has heard of a label's value.
func (n *node) awaitSaved(value string) {
	Await(n.t, "the label "+value, func() bool {
		saved, _ := os.ReadFile(n.Path("state/sources.in/pods.positions")) // it may not be there yet
		return strings.Contains(string(saved), strconv.Quote(value))
	})
}

// awaitPassedOver waits until all that a pod's log holds is marked as not to be sent.
func (n *node) awaitPassedOver(pod standin.Pod) {
	info, err := os.Stat(n.Path(logOf(pod)))
	Must(n.t, err)
	mark := regexp.MustCompile(fmt.Sprintf(`"send_from":%d\b`, info.Size()))
	Await(n.t, "the log to be passed over", func() bool {
		saved, _ := os.ReadFile(n.Path("state/sources.in/files.positions")) // it may not be there yet
		return mark.Match(saved)
	})
}

func isReady(t *testing.T, admin string) bool {
	response, err := http.Get("http://" + admin + "/readyz")
	Must(t, err)
	Must(t, response.Body.Close())
	return response.StatusCode == http.StatusOK
}

var savedLine = regexp.MustCompile(`"line":(\d+)`)

// kubernetesUpstream has one pod. What the program has acknowledged shows in the position that it has saved.
func kubernetesUpstream(t *testing.T) upstream {
	n, pod := newNode(t, nil), podOf("web", "web")
	n.api.Put(pod)
	return upstream{
		source: `{driver: "kubernetes", path: "pods", api: url: env: "PEER", source_type: "x"}
parsers: x: steps: [{replace: "parse_json(message)"}]`,
		env: n.variables(), outage: n.api.Listener, runsIn: n.attach,
		send: func(events []string) { n.print(pod, events...) },
		acknowledged: func() (count int) {
			saved, _ := os.ReadFile(n.Path("state/sources.in/files.positions")) // it may not be there yet
			for _, match := range savedLine.FindAllSubmatch(saved, -1) {
				next, _ := strconv.Atoi(string(match[1]))
				count = next - 1
			}
			return count
		},
	}
}

var podScenarios = map[string]func(n *node){
	"only wanted pods are read, and never the program's own": func(n *node) {
		system, mirror := podOf("dns", "dns"), podOf("static", "static")
		system.Namespace = "kube-system"
		for _, pod := range []standin.Pod{podOf("web", "web"), podOf("collector", "pipec"), podOf("quiet", "muted"), podOf("noisy", "junk"), system} {
			n.api.Put(pod)
			n.print(pod, "hello")
		}
		n.print(mirror, "hello")
		n.Append(logOf(mirror)+".20260301-080000", criLines("stdout", "rotated"))
		mirror.Annotations = map[string]string{"kubernetes.io/config.mirror": mirror.UID}
		mirror.UID = "another"
		n.api.Put(mirror)
		run := n.Start()
		run.AwaitLog(`very first start are not read" component=sources.in files=1`)
		n.await("web web app hello")
		n.Append("pods/shop_web_uid-web/main/1.log", criLines("stderr", "restarted"))
		n.await("web web errors restarted")
		run.Stop()
		EqualUnordered(n.t, n.Lines("out"), []string{"web web app hello", "static static app hello", "web web errors restarted"})
	},
	"new labels change the events, the routing and the selection": func(n *node) {
		defer n.Start().Stop()
		var want []string
		var unread []string
		for i, app := range []string{"muted", "one", "two", "audit", "junk", "three", "muted", "four"} {
			n.api.Put(podOf("web", app))
			n.awaitSaved(app)
			n.print(podOf("web", app), fmt.Sprint(i))
			if app == "muted" {
				n.awaitPassedOver(podOf("web", app))
			} else {
				unread = append(unread, fmt.Sprint(i))
			}
			if app == "muted" || app == "junk" {
				// Another pod's line shows that the files have been looked at since.
				clock := podOf(fmt.Sprint("clock", i), "clock")
				n.api.Put(clock)
				n.print(clock, "tick")
				want = append(want, clock.Name+" clock app tick")
			} else {
				for _, message := range unread {
					want = append(want, fmt.Sprint("web ", app, map[bool]string{true: " audit ", false: " app "}[app == "audit"], message))
				}
				unread = nil
			}
			n.AwaitLines("out", len(want))
		}
		Equal(n.t, n.Lines("out"), want)
	},
	"a pod's lines wait for its labels, also once it is deleted": func(n *node) {
		job := podOf("job", "batch")
		n.print(job, "done")
		n.api.Put(podOf("web", "web"))
		defer n.Start().Stop()
		n.awaitSaved("web") // only a watch tells of a deleted pod, so the list must be over
		Await(n.t, "the file to be found", func() bool { return len(n.Lines("state/sources.in/files.positions")) > 0 })
		Must(n.t, os.RemoveAll(n.Path("pods/"+job.Folder())))
		n.api.Put(job)
		n.api.Delete(job)
		n.await("job batch app done")
	},
	"without the API server, known pods keep their labels and others wait for the selector": func(n *node) {
		web, quiet := podOf("web", "web"), podOf("quiet", "muted")
		n.api.Put(web)
		n.api.Put(quiet)
		run := n.Start()
		n.awaitSaved("muted")
		run.Kill()
		n.api.SetDown(true)
		for _, pod := range []standin.Pod{web, quiet, podOf("new", "late"), podOf("private", "muted"), podOf("gone", "gone")} {
			n.print(pod, "hello")
		}
		admin := FreeAddress(n.t)
		run = n.Start("--admin", admin)
		n.await("web web app hello")
		Must(n.t, os.RemoveAll(n.Path("pods/"+podOf("gone", "gone").Folder())))
		run.AwaitLog("wait (pods that wait: ")
		if isReady(n.t, admin) {
			n.t.Error("the program is ready, though it has never listed the pods")
		}
		run.AwaitLog("lost_files=1")
		n.api.Put(podOf("new", "late"))
		n.api.Put(podOf("private", "muted"))
		n.api.SetDown(false)
		n.await("new late app hello")
		Await(n.t, "the program to be ready", func() bool { return isReady(n.t, admin) })
		run.Stop()
		Equal(n.t, n.Lines("out"), []string{"web web app hello", "new late app hello"})
	},
	"a link that leads nowhere is told of once, and read when it does": func(n *node) {
		web, clock := podOf("web", "web"), podOf("clock", "clock")
		n.api.Put(web)
		n.api.Put(clock)
		Must(n.t, os.MkdirAll(filepath.Dir(n.Path(logOf(web))), 0o700))
		Must(n.t, os.Symlink(n.Path("docker/web-json.log"), n.Path(logOf(web))))
		run := n.Start()
		defer run.Stop()
		run.AwaitLog("docker/web-json.log")
		n.print(clock, "tick")
		n.await("clock clock app tick")
		n.Append("docker/web-json.log", criLines("stdout", "hello"))
		n.await("web web app hello")
		if strings.Count(run.Log(), "target is missing") != 1 {
			n.t.Error("want one warning")
		}
	},
	"a watch that is too old lists again, with the renewed token": func(n *node) {
		n.Append("token", "first")
		n.Env = append(n.Env, "TOKEN_FILE=token")
		n.api.Demand("first")
		n.api.Put(podOf("web", "before"))
		defer n.Start().Stop()
		n.awaitSaved("before")
		n.api.SetDown(true)
		n.api.Put(podOf("web", "after"))
		n.api.Compact()
		n.api.Demand("first-renewed")
		n.Append("token", "-renewed")
		n.api.SetDown(false)
		n.awaitSaved("after")
	},
}

func TestPodLogs(t *testing.T) {
	t.Parallel()
	built := Build(t, `sources: in: {
	driver: "kubernetes", path: "pods", api: {url: env: "PEER", token: secret: "TOKEN"}
	exclude_namespaces: ["kube-system"], selector: "app notin (muted)"
	routing: {default: "app", rules: [
		{match_field: "labels.app", match_value: "junk", source_type: null},
		{match_field: "labels.app", match_value: "audit", source_type: "audit"},
		{match_field: "stream", match_value: "stderr", source_type: "errors"},
	]}
}
pipelines: a: [{from: "in"}, {to: "out"}]
sinks: out: {driver: "file", path: "out", body: "join([kubernetes.pod, kubernetes.labels.app ?? 'none', source_type, message], ' ')"}`)
	for name, scenario := range podScenarios {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := newNode(t, built)
			if !strings.Contains(name, "token") {
				n.Env = append(n.Env, "TOKEN=any")
			}
			scenario(n)
		})
	}
}

func TestWithoutASelectorAnUnknownPodsLinesGoOn(t *testing.T) {
	t.Parallel()
	n := newNode(t, Build(t, `sources: in: {driver: "kubernetes", path: "pods", api: url: env: "PEER"}
pipelines: a: [{from: "in"}, {to: "out"}]
sinks: out: {driver: "file", path: "out", body: "join([kubernetes.pod, kubernetes.labels.app ?? 'none', message], ' ')"}`))
	n.api.SetDown(true)
	n.print(podOf("new", "late"), "hello")
	run, _ := n.StartWithAdmin()
	defer run.Stop()
	run.AwaitLog("go on without labels")
	n.await("new none hello")
}

func TestAPodsDeadLettersAreReplayedWithItsFields(t *testing.T) {
	t.Parallel()
	const spec = `sources: in: {driver: "kubernetes", path: "pods", api: url: env: "PEER", source_type: "x"}
parsers: x: steps: [{set: n: %q}]
pipelines: a: [{from: "in"}, {set: {team: "$meta.annotations.team", from: "$meta.stream"}}, {to: "out"}]
sinks: out: {driver: "file", path: "out"}`
	n := newNode(t, Build(t, fmt.Sprintf(spec, "int(message)")))
	pod := podOf("web", "web")
	pod.Annotations = map[string]string{"team": "blue"}
	n.api.Put(pod)
	n.Append(logOf(pod), criLines("stderr", "seven"))
	run := n.Start()
	n.AwaitLines(DeadLetters, 1)
	run.Signal(os.Interrupt).Exit()

	n.api.SetDown(true)
	n.Binary = Build(t, fmt.Sprintf(spec, "len(message)")).Binary
	n.Run(nil, "--replay").Expect(0)
	Equal(t, n.Lines("out"), []string{`{"time":"2026-03-02T08:00:00.000000001Z","stream":"stderr","message":"seven",` +
		`"kubernetes":{"namespace":"shop","pod":"web","container":"main","node":"n1","labels":{"app":"web"}},` +
		`"source_type":"x","n":5,"team":"blue","from":"stderr"}`})
}
