//go:build integration

package integration_test

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

// cluster is a Kubernetes API server. No controller and no kubelet runs, so tests make the pods themselves.
type cluster struct {
	url, token string
	client     *http.Client
	namespaces int
	// authority is the file with the server's certificates.
	authority string
	// dir and command are the API server's, and stopServer kills it.
	dir        string
	command    []string
	stopServer func()
}

// startClusterPart runs a server until stop or the end of the test, and shows the end of its log if the test fails.
func startClusterPart(t *testing.T, dir string, command ...string) (stop func()) {
	var log bytes.Buffer
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir, cmd.Stderr = dir, &log
	Must(t, cmd.Start())
	stop = sync.OnceFunc(func() {
		_ = cmd.Process.Kill() // the end of the test may have done so
		_ = cmd.Wait()
	})
	t.Cleanup(func() {
		stop()
		if t.Failed() {
			t.Logf("%s: …%s", command[0], log.Bytes()[max(0, log.Len()-1000):])
		}
	})
	return stop
}

func startCluster(t *testing.T) *cluster {
	dir, etcd, peer, address := t.TempDir(), "http://"+FreeAddress(t), "http://"+FreeAddress(t), FreeAddress(t)
	startClusterPart(t, dir, "etcd", "--data-dir=etcd", "--unsafe-no-fsync", "--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)

	c := &cluster{url: "https://" + address, token: rand.Text()}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	Must(t, err)
	encodedKey, err := x509.MarshalECPrivateKey(key)
	Must(t, err)
	Must(t, os.WriteFile(filepath.Join(dir, "accounts.key"), pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: encodedKey}), 0o600))
	Must(t, os.WriteFile(filepath.Join(dir, "tokens.csv"), []byte(c.token+",test,1,system:masters\n"), 0o600))
	host, port, err := net.SplitHostPort(address)
	Must(t, err)
	c.dir = dir
	c.authority = filepath.Join(dir, "certs/apiserver.crt")
	c.command = []string{"kube-apiserver", "--authorization-mode=RBAC", "--etcd-servers=" + etcd, "--bind-address=" + host, "--advertise-address=" + host, "--secure-port=" + port,
		"--endpoint-reconciler-type=none", "--cert-dir=certs", "--token-auth-file=tokens.csv", "--service-cluster-ip-range=10.0.0.0/16",
		"--service-account-issuer=" + c.url, "--service-account-key-file=accounts.key", "--service-account-signing-key-file=accounts.key"}
	c.startServer(t)
	return c
}

func (c *cluster) startServer(t *testing.T) {
	c.stopServer = startClusterPart(t, c.dir, c.command...)
	authorities := x509.NewCertPool()
	Await(t, "the API server's certificate", func() bool {
		// The file holds the server's own certificate, and then the authority that it made for that.
		chain, _ := os.ReadFile(c.authority)
		return bytes.Count(chain, []byte("END CERTIFICATE")) == 2 && authorities.AppendCertsFromPEM(chain)
	})
	c.client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: authorities}}}
	Await(t, "the API server", func() bool {
		_, err := c.send(http.MethodGet, "/readyz", "", "")
		return err == nil
	})
}

// send gives the server's answer. A warning is an error too.
func (c *cluster) send(method, path, contentType, body string) ([]byte, error) {
	request, err := http.NewRequest(method, c.url+path+"?fieldValidation=Strict&fieldManager=test", strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", contentType)
	response, err := c.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode >= 300 || response.Header.Get("Warning") != "" {
		return nil, fmt.Errorf("%s: %s %q %.600s", path, response.Status, response.Header.Values("Warning"), answer)
	}
	return answer, err
}

// namespace enforces the restricted level of Pod Security, and has a quota.
type namespace struct {
	*cluster
	name string
}

func (c *cluster) newNamespace(t *testing.T) namespace {
	c.namespaces++
	n := namespace{c, fmt.Sprint("test-", c.namespaces)}
	// With no warnings about a StatefulSet, it is the pod that is judged.
	_, err := c.send(http.MethodPost, "/api/v1/namespaces", "application/yaml",
		`metadata: {name: `+n.name+`, labels: {pod-security.kubernetes.io/enforce: restricted, pod-security.kubernetes.io/warn: privileged}}`)
	Must(t, err)
	const hard = `{"requests.cpu": "4", "requests.memory": "8Gi", "limits.memory": "8Gi", "requests.storage": "500Gi"}`
	_, err = n.create("ResourceQuota", `{"metadata": {"name": "quota"}, "spec": {"hard": `+hard+`}}`)
	Must(t, err)
	// Admission goes by a quota's status, which a controller would fill in.
	_, err = c.send(http.MethodPatch, n.path("ResourceQuota")+"/quota/status", "application/merge-patch+json",
		`{"status": {"hard": `+hard+`, "used": {"requests.cpu": "0", "requests.memory": "0", "limits.memory": "0", "requests.storage": "0"}}}`)
	Must(t, err)
	// It also reads them from a cache, so the quota is in force only once it refuses something.
	Await(t, "the quota", func() bool {
		_, err := n.create("PersistentVolumeClaim", `{"metadata": {"generateName": "huge-"}, "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Pi"}}}}`)
		return err != nil && strings.Contains(err.Error(), "exceeded quota")
	})
	return n
}

func (n namespace) path(kind string) string {
	group := "/api/v1"
	if kind == "StatefulSet" || kind == "DaemonSet" {
		group = "/apis/apps/v1"
	}
	return group + "/namespaces/" + n.name + "/" + strings.ToLower(kind) + "s"
}

func (n namespace) create(kind, document string) ([]byte, error) {
	return n.send(http.MethodPost, n.path(kind), "application/yaml", document)
}

// podTemplate is a pod, or a claim, with the parts that a controller does not touch left as they are.
type podTemplate struct {
	Metadata struct {
		Name        string            `json:"name"`
		Labels      map[string]string `json:"labels"`
		Annotations map[string]string `json:"annotations"`
	} `json:"metadata"`
	Spec map[string]json.RawMessage `json:"spec"`
}

type statefulSet struct {
	Metadata struct{ Name string }
	Spec     struct {
		ServiceName          string
		Template             podTemplate
		VolumeClaimTemplates []podTemplate
	}
}

func asJSON[T any](t *testing.T, value T) []byte {
	text, err := json.Marshal(value)
	Must(t, err)
	return text
}

// createFirstPod does what the controller of StatefulSets does for the first replica.
func (n namespace) createFirstPod(t *testing.T, set statefulSet) error {
	pod := set.Spec.Template
	pod.Metadata.Name = set.Metadata.Name + "-0"
	pod.Metadata.Labels["controller-revision-hash"] = set.Metadata.Name + "-0123456789"
	pod.Spec["hostname"], pod.Spec["subdomain"] = asJSON(t, pod.Metadata.Name), asJSON(t, set.Spec.ServiceName)
	var volumes []json.RawMessage
	Must(t, json.Unmarshal(pod.Spec["volumes"], &volumes))
	for _, claim := range set.Spec.VolumeClaimTemplates {
		volume := claim.Metadata.Name
		claim.Metadata.Name += "-" + pod.Metadata.Name
		_, err := n.create("PersistentVolumeClaim", string(asJSON(t, claim)))
		if err != nil {
			return err
		}
		volumes = append(volumes, fmt.Appendf(nil, `{"name": %q, "persistentVolumeClaim": {"claimName": %q}}`, volume, claim.Metadata.Name))
	}
	pod.Spec["volumes"] = asJSON(t, volumes)
	_, err := n.create("Pod", string(asJSON(t, pod)))
	return err
}

var kindLine = regexp.MustCompile(`(?m)^kind: (\w+)$`)

// apply creates each object in a new namespace, and a pod of each StatefulSet. It gives the number of pods.
func (c *cluster) apply(t *testing.T, manifests string) (pods int, err error) {
	n := c.newNamespace(t)
	for document := range strings.SplitSeq(manifests, "\n---\n") {
		kind := kindLine.FindStringSubmatch(document)[1]
		answer, err := n.create(kind, document)
		if err != nil {
			return pods, err
		}
		if kind != "StatefulSet" {
			continue
		}
		var set statefulSet
		Must(t, json.Unmarshal(answer, &set))
		err = n.createFirstPod(t, set)
		if err != nil {
			return pods, err
		}
		pods++
	}
	return pods, nil
}

// demanding has low ports, certificates, secrets, paths outside the volume, and two deployments.
const demanding = `
sources: web: {driver: "http", listen: ":443", tokens: [{secret: "TOKEN"}], tls: {cert: "/certs/tls.crt", key: "/certs/tls.key"}}
sources: udp: {driver: "syslog", listen: ":514", protocol: "udp", anonymous: true}
sources: tcp: {driver: "syslog", listen: {env: "AT", default: "localhost:601"}, anonymous: true}
pipelines: {a: [{from: "web"}, {to: "files"}], b: [{from: "udp"}, {to: "splunk"}], c: [{from: "tcp"}, {to: "splunk"}]}
sinks: files: {driver: "file", path: "/data/{source_type}.ndjson"}
sinks: splunk: {driver: "splunk_hec", url: env: "URL", token: secret: "HEC_TOKEN"}
deployments: {"Edge: $(X)": {pipelines: ["a"], replicas: 3}, "1": pipelines: ["b", "c"]}`

func TestARestrictedClusterAdmitsTheManifests(t *testing.T) {
	pipec := buildPipec(t)
	c := startCluster(t)
	manifestsOf := func(t *testing.T, spec string, flags ...string) string {
		return tool(t, ".", "", append([]string{pipec, "k8s", spec, "--image", "registry.example/app:v1"}, flags...)...)
	}
	admit := func(t *testing.T, manifests string) {
		pods, err := c.apply(t, manifests)
		if err != nil || pods == 0 {
			t.Errorf("%d pods, %v, from:\n%s", pods, err, manifests)
		}
	}

	specs, _ := filepath.Glob("../examples/*/spec.cue")
	if specs == nil {
		t.Fatal("there are no examples")
	}
	dir := t.TempDir()
	for _, starter := range []string{"file", "hec", "kafka", "pubsub", "s3"} {
		tool(t, dir, "", pipec, "init", starter, "--template", starter)
		specs = append(specs, filepath.Join(dir, starter, "spec.cue"))
	}
	for _, spec := range specs {
		t.Run(filepath.Base(filepath.Dir(spec)), func(t *testing.T) { admit(t, manifestsOf(t, filepath.Dir(spec))) })
	}

	t.Run("every flag and odd names", func(t *testing.T) {
		for _, name := range []string{"no", "123", "1e3", "-", "Журнал", "a: b #\u0085", strings.Repeat("long.name_", 30)} {
			admit(t, manifestsOf(t, SpecFile(t, "name: "+string(asJSON(t, name))+demanding),
				"--mount=/data", "--mount=/certs=secret/tls", "--mount=/logs=claim/logs", "--mount=/tables=configmap/tables",
				"--env=on=no", "--env-from=secret/vault", "--env-from=configmap/shared", "--pull-secret=registry",
				"--service-account-annotation=eks.amazonaws.com/role-arn=arn:aws:iam::1:role/a", "--mount-token",
				"--cpu=0.5", "--cpu-limit=2", "--extra-memory=1G", "--storage=5Gi"))
		}
	})

	t.Run("a bad pod is refused", func(t *testing.T) {
		good := manifestsOf(t, SpecFile(t, `name: "app"`+demanding), "--mount=/data")
		for _, bad := range []struct{ old, new, refusal string }{
			{"runAsNonRoot: true", "runAsNonRoot: false", "violates PodSecurity"},
			{"net.ipv4.ip_unprivileged_port_start", "net.core.somaxconn", "forbidden sysctls"},
			{"limits: {memory:", "limits: {ephemeral-storage:", "must specify limits.memory"},
			{`serviceAccountName: "app"`, `serviceAccountName: "other"`, "error looking up service account"},
			{"terminationGracePeriodSeconds: 50", "terminationGracePeriodSeconds: 5", "preStop.sleep"},
			{"lifecycle:", "lifeCycle:", "unknown field"},
		} {
			_, err := c.apply(t, strings.ReplaceAll(good, bad.old, bad.new))
			if err == nil || !strings.Contains(err.Error(), bad.refusal) {
				t.Errorf("%s gives %v, want %q", bad.new, err, bad.refusal)
			}
		}
	})
}
