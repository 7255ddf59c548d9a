//go:build integration

package integration_test

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

// kubelet does to pods and their logs what a node's kubelet and runtime would.
type kubelet struct {
	*cluster
	*Program
	t *testing.T
	// want has each line that was written, as the program should send it.
	want      []string
	rotations int
}

type runningPod struct {
	name, folder, version string
	restarts              int
}

func (p *runningPod) log() string { return fmt.Sprintf("%s/main/%d.log", p.folder, p.restarts) }

func (k *kubelet) call(method, path, contentType, body string) []byte {
	answer, err := k.send(method, path, contentType, body)
	Must(k.t, err)
	return answer
}

const shopPods = "/api/v1/namespaces/shop/pods"

func (k *kubelet) create(name, node string) *runningPod {
	var created struct{ Metadata struct{ UID string } }
	Must(k.t, json.Unmarshal(k.call(http.MethodPost, shopPods, "application/yaml",
		fmt.Sprintf(`{metadata: {name: %s, labels: {version: %[1]s-1}}, spec: {nodeName: %s, containers: [{name: main, image: app}]}}`, name, node)), &created))
	return &runningPod{name: name, folder: "pods/shop_" + name + "_" + created.Metadata.UID, version: name + "-1"}
}

func (k *kubelet) relabel(pod *runningPod, version string) {
	pod.version = pod.name + "-" + version
	k.call(http.MethodPatch, shopPods+"/"+pod.name, "application/merge-patch+json", `{"metadata": {"labels": {"version": "`+pod.version+`"}}}`)
}

func (k *kubelet) delete(pod *runningPod) {
	k.call(http.MethodDelete, shopPods+"/"+pod.name, "application/json", `{"gracePeriodSeconds": 0}`)
}

// print writes 100 lines, each in two parts.
func (k *kubelet) print(pod *runningPod) {
	var text strings.Builder
	for range 100 {
		fmt.Fprintf(&text, "2026-03-02T08:00:00Z stdout P line \n2026-03-02T08:00:00Z stdout F %d\n", len(k.want))
		k.want = append(k.want, fmt.Sprint(pod.name, " ", pod.version, " line ", len(k.want)))
	}
	k.Append(pod.log(), text.String())
}

// rotate compresses the earlier generations, and gives the live file the time as a suffix.
func (k *kubelet) rotate(pod *runningPod) {
	live := k.Path(pod.log())
	plain, _ := filepath.Glob(live + ".*[0-9]")
	for _, path := range plain {
		text, err := os.ReadFile(path)
		Must(k.t, err)
		file, err := os.Create(path + ".tmp")
		Must(k.t, err)
		packer := gzip.NewWriter(file)
		_, err = packer.Write(text)
		Must(k.t, errors.Join(err, packer.Close(), file.Close(), os.Rename(path+".tmp", path+".gz"), os.Remove(path)))
	}
	k.rotations++
	Must(k.t, os.Rename(live, fmt.Sprintf("%s.20260302-08%04d", live, k.rotations)))
	k.Append(pod.log(), "")
}

// churn has pods write through three rotations.
func (k *kubelet) churn(pods ...*runningPod) {
	for range 3 {
		for _, pod := range pods {
			k.print(pod)
			k.rotate(pod)
			k.print(pod)
		}
	}
}

func (k *kubelet) catchUp() {
	Await(k.t, "every line", func() bool { return len(Distinct(k.Lines("out"))) >= len(k.want) })
}

func (k *kubelet) hasSaved(text string) bool {
	saved, _ := os.ReadFile(k.Path("state/sources.in/pods.positions")) // it may not be there yet
	return strings.Contains(string(saved), strconv.Quote(text))
}

// applyDaemon creates the manifests' objects and a pod of their DaemonSet, and gives a token of its account.
func (k *kubelet) applyDaemon(manifests string) (token string) {
	for document := range strings.SplitSeq(manifests, "\n---\n") {
		kind := kindLine.FindStringSubmatch(document)[1]
		path := namespace{name: "logging"}.path(kind)
		if strings.HasPrefix(kind, "Cluster") {
			path = "/apis/rbac.authorization.k8s.io/v1/" + strings.ToLower(kind) + "s"
		}
		answer := k.call(http.MethodPost, path, "application/yaml", document)
		if kind == "DaemonSet" {
			var set statefulSet
			Must(k.t, json.Unmarshal(answer, &set))
			set.Spec.Template.Metadata.Name = "collector"
			k.call(http.MethodPost, "/api/v1/namespaces/logging/pods", "application/json", string(asJSON(k.t, set.Spec.Template)))
		}
	}
	var request struct{ Status struct{ Token string } }
	Must(k.t, json.Unmarshal(k.call(http.MethodPost, "/api/v1/namespaces/logging/serviceaccounts/logs/token", "application/json", `{"spec": {}}`), &request))
	return request.Status.Token
}

func TestEveryPodLineHasItsLabelsThroughRotationsAndRestarts(t *testing.T) {
	pipec, dir := buildPipec(t), t.TempDir()
	k := &kubelet{t: t, cluster: startCluster(t), Program: Build(t, `sources: in: {
	driver: "kubernetes", path: "pods"
	api: {url: env: "API", token: secret: "TOKEN", tls: ca: env: "CA"}
}
pipelines: a: [{from: "in"}, {to: "out"}]
sinks: out: {driver: "file", path: "out", body: "join([kubernetes.pod, kubernetes.labels.version ?? 'none', message], ' ')"}`)}
	for _, name := range []string{"logging", "shop"} {
		k.call(http.MethodPost, "/api/v1/namespaces", "application/yaml", "metadata: {name: "+name+"}")
	}
	k.call(http.MethodPost, "/api/v1/namespaces/shop/serviceaccounts", "application/yaml", "metadata: {name: default}")
	tool(t, dir, "", pipec, "init", "logs", "--template", "kubernetes")
	token := k.applyDaemon(tool(t, dir, "", pipec, "k8s", "logs", "--image", "registry.example/logs:v1", "--namespace", "logging"))
	k.Env = []string{"API=" + k.url, "TOKEN=" + token, "CA=" + k.authority, "NODE_NAME=n1"}

	account := cluster{url: k.url, token: token, client: k.client}
	_, err := account.send(http.MethodGet, "/api/v1/secrets", "", "")
	if err == nil || !strings.Contains(err.Error(), "403") {
		t.Errorf("listing secrets with the account's token gives %v", err)
	}

	t.Log("pods from before the start, and after it")
	web, elsewhere := k.create("web", "n1"), k.create("elsewhere", "n2")
	k.print(web)
	run := k.Start()
	k.catchUp()
	db := k.create("db", "n1")
	k.churn(web, db)
	k.catchUp()

	t.Log("new labels, a container's restart, and a pod that is deleted at once")
	k.relabel(web, "2")
	Await(t, "the new label", func() bool { return k.hasSaved(web.version) })
	db.restarts++
	job := k.create("job", "n1")
	k.churn(web, db, job)
	k.delete(job)
	k.catchUp()
	Must(t, os.RemoveAll(k.Path(job.folder)))

	t.Log("the API server restarts")
	k.stopServer()
	run.AwaitLog("will keep trying")
	k.churn(web, db)
	k.catchUp()
	k.startServer(t)
	cache := k.create("cache", "n1")
	k.churn(web, cache)
	k.catchUp()

	t.Log("the program restarts, and meanwhile one pod is deleted and another relabelled")
	run.Stop()
	k.churn(db)
	k.delete(db)
	k.relabel(web, "3")
	k.churn(web)
	run = k.Start()
	k.catchUp()
	EqualUnordered(t, k.Lines("out"), k.want)

	t.Log("both are killed, and the program comes back first")
	Await(t, "the new label", func() bool { return k.hasSaved(web.version) })
	run.Stop()
	run = k.Start()
	k.churn(web, cache)
	run.Kill()
	k.stopServer()
	k.churn(web, cache)
	run = k.Start()
	k.catchUp()
	k.startServer(t)
	k.churn(k.create("last", "n1"))
	k.catchUp()
	run.Stop()
	EqualUnordered(t, Distinct(k.Lines("out")), k.want)
	if k.hasSaved(elsewhere.name) || strings.Contains(run.Log(), "lost") {
		t.Errorf("it knows another node's pod, or reports a loss:\n%s", run.Log())
	}
}
