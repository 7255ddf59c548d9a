package kube_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"
	"cuelang.org/go/encoding/yaml"

	"github.com/pipec-dev/pipec/compiler/kube"
	. "github.com/pipec-dev/pipec/internal/programtest"
)

const (
	listener  = `driver: "http", listen: ":8080", anonymous: true`
	puller    = `driver: "kafka", brokers: ["kafka:9092"], topics: ["logs"], group: "g", source_type: "app"`
	hec       = `driver: "splunk_hec", url: {env: "URL"}, token: secret: "TOKEN"`
	pod       = "StatefulSet.spec.template.spec."
	container = pod + "containers[0]."
)

// A trial is a spec with one source and one sink, and the options of its manifests.
type trial struct {
	source, sink, more string
	options            kube.Options
}

func (c trial) run(t *testing.T) (manifests string, findings []string, err error) {
	t.Helper()
	spec := Check(t, SpecFile(t, fmt.Sprintf("name: *\"app\" | string\nsources: in: {%s}\nsinks: out: {%s}\npipelines: a: [{from: \"in\"}, {to: \"out\"}]\n%s",
		cmp.Or(c.source, listener), cmp.Or(c.sink, `driver: "stdout"`), c.more)))
	c.options.Image = "example.com/app:1"
	manifests, diags, err := kube.Manifests(spec, c.options)
	for _, d := range diags {
		findings = append(findings, fmt.Sprintf("%s: %s; %s", d.Severity, d.Message, d.Help))
		if d.Pos.Line == 0 {
			t.Errorf("%q has no place", d.Message)
		}
	}
	return manifests, findings, err
}

// expect compares the JSON at each path, which starts with an object's kind. An empty text stands for nothing there.
func (c trial) expect(t *testing.T, want map[string]string) {
	t.Helper()
	manifests, findings, err := c.run(t)
	Must(t, err)
	if manifests == "" {
		t.Fatal(findings)
	}
	file, err := yaml.Extract("manifests", manifests)
	Must(t, err)
	context := cuecontext.New()
	documents, err := context.BuildFile(file).List()
	Must(t, err)
	objects := map[string]cue.Value{}
	for documents.Next() {
		kind, err := documents.Value().LookupPath(cue.ParsePath("kind")).String()
		Must(t, err)
		objects[kind] = documents.Value()
	}
	for path, wanted := range want {
		kind, inside, _ := strings.Cut(path, ".")
		var got []byte
		found := objects[kind].LookupPath(cue.ParsePath(inside))
		if found.Exists() {
			got, err = found.MarshalJSON()
			Must(t, err)
		}
		if string(got) != wanted {
			t.Errorf("%s is %s, want %s", path, got, wanted)
		}
	}
}

func TestAnAccountIsMadeUnlessOneIsNamed(t *testing.T) {
	trial{options: kube.Options{Annotations: []string{"eks.amazonaws.com/role-arn=arn:aws:iam::1:role/a=b"}}}.expect(t, map[string]string{
		"ServiceAccount.metadata.name":        `"app"`,
		"ServiceAccount.metadata.annotations": `{"eks.amazonaws.com/role-arn":"arn:aws:iam::1:role/a=b"}`,
		pod + "serviceAccountName":            `"app"`,
		pod + "automountServiceAccountToken":  `false`,
	})
	trial{options: kube.Options{ServiceAccount: "123", MountToken: true, PullSecrets: []string{"no"}}}.expect(t, map[string]string{
		"ServiceAccount.metadata":            ``,
		pod + "serviceAccountName":           `"123"`,
		pod + "automountServiceAccountToken": `true`,
		pod + "imagePullSecrets":             `[{"name":"no"}]`,
	})
}

func TestSecretsAreFilesSoThatTheyCanBeRotated(t *testing.T) {
	trial{sink: hec}.expect(t, map[string]string{
		container + "env": `[{"name":"TOKEN_FILE","value":"/run/secrets/pipec/TOKEN"},` +
			`{"name":"URL","valueFrom":{"configMapKeyRef":{"name":"app","key":"URL"}}}]`,
		container + "volumeMounts[2]": `{"name":"secrets","mountPath":"/run/secrets/pipec","readOnly":true}`,
		pod + "volumes[1]":            `{"name":"secrets","secret":{"secretName":"app","items":[{"key":"TOKEN","path":"TOKEN"}]}}`,
	})
}

func TestASecretThatIsAlsoAnEnvStaysAVariable(t *testing.T) {
	trial{sink: `driver: "splunk_hec", url: {env: "BOTH"}, token: secret: "BOTH"`}.expect(t, map[string]string{
		container + "env": `[{"name":"BOTH","valueFrom":{"secretKeyRef":{"name":"app","key":"BOTH"}}}]`,
	})
}

func TestEnvFromCanTakeThePlaceOfTheUsualObjects(t *testing.T) {
	trial{sink: hec, options: kube.Options{EnvFrom: []string{"secret/vault", "configmap/shared"}}}.expect(t, map[string]string{
		container + "envFrom": `[{"secretRef":{"name":"vault"}},{"configMapRef":{"name":"shared"}}]`,
		container + "env[1].valueFrom.configMapKeyRef.optional": `true`,
		pod + "volumes[1].secret.optional":                      `true`,
	})
}

func TestResourcesFollowTheOptionsAndTheTables(t *testing.T) {
	const table = `tables: t: {path: "/etc/pipec/t.csv", key: "k"}`
	trial{more: table}.expect(t, map[string]string{
		container + "resources": `{"requests":{"cpu":"250m","memory":"832Mi"},"limits":{"memory":"832Mi"}}`,
	})
	trial{more: table, options: kube.Options{CPU: "1.5", CPULimit: "2", ExtraMemory: "1Gi"}}.expect(t, map[string]string{
		container + "resources": `{"requests":{"cpu":"1.5","memory":"1600Mi"},"limits":{"cpu":"2","memory":"1600Mi"}}`,
	})
}

func TestOnlyListenersLingerAndTheGracePeriodCoversThat(t *testing.T) {
	trial{}.expect(t, map[string]string{container + "lifecycle": `{"preStop":{"sleep":{"seconds":10}}}`, pod + "terminationGracePeriodSeconds": `50`})
	trial{source: puller}.expect(t, map[string]string{container + "lifecycle": ``, pod + "terminationGracePeriodSeconds": `40`})
}

func TestALowPortGetsTheSysctl(t *testing.T) {
	for listen, want := range map[string]string{
		`":514"`:                        `[{"name":"net.ipv4.ip_unprivileged_port_start","value":"514"}]`,
		`{env: "AT", default: ":1023"}`: `[{"name":"net.ipv4.ip_unprivileged_port_start","value":"1023"}]`,
		`"[::]:1024"`:                   ``,
	} {
		trial{source: `driver: "syslog", anonymous: true, listen: ` + listen}.expect(t, map[string]string{pod + "securityContext.sysctls": want})
	}
}

func TestAPortFromAVariableGivesWayToAFixedOne(t *testing.T) {
	trial{
		source: `driver: "http", anonymous: true, listen: {env: "AT"}`,
		more:   `sources: other: {` + listener + `}, pipelines: b: [{from: "other"}, {to: "out"}]`,
	}.expect(t, map[string]string{
		container + "env":    `[{"name":"AT","value":":8081"}]`,
		"Service.spec.ports": `[{"name":"tcp-8080","port":8080,"protocol":"TCP"},{"name":"tcp-8081","port":8081,"protocol":"TCP"}]`,
	})
}

func TestMountsOfOneObjectShareAVolume(t *testing.T) {
	trial{options: kube.Options{Mount: []string{"/data/", "/a=claim/logs", "/b=claim/logs", "/etc/pipec=configmap/tables"}}}.expect(t, map[string]string{
		container + "volumeMounts": `[{"name":"state","mountPath":"/var/lib/pipec"},{"name":"state","mountPath":"/data","subPath":"mounts/data"},` +
			`{"name":"mount-2","mountPath":"/a"},{"name":"mount-2","mountPath":"/b"},{"name":"mount-4","mountPath":"/etc/pipec","readOnly":true}]`,
		pod + "volumes": `[{"name":"mount-2","persistentVolumeClaim":{"claimName":"logs"}},{"name":"mount-4","configMap":{"name":"tables"}}]`,
	})
}

func TestThePodWaitsForTheSecretWithItsCertificate(t *testing.T) {
	trial{}.expect(t, map[string]string{pod + "volumes[0].secret": `{"secretName":"app-files","optional":true}`})
	trial{source: listener + `, tls: {cert: "/etc/pipec/tls.crt", key: "/etc/pipec/tls.key"}`}.expect(t, map[string]string{
		pod + "volumes[0].secret": `{"secretName":"app-files"}`,
	})
}

func TestUsersTextStaysText(t *testing.T) {
	trial{
		more:    `deployments: "$(HOME): \"x\"\n---": pipelines: ["a"]`,
		options: kube.Options{Env: []string{"on=no\u0085$(A) #\x01"}},
	}.expect(t, map[string]string{
		container + "args[3]": `"--deployment=$$(HOME): \"x\"\n---"`,
		container + "env":     "[{\"name\":\"on\",\"value\":\"no\u0085$$(A) #\\u0001\"}]",
	})
}

func TestWhatWouldNotWorkInAPodIsReportedWithItsFix(t *testing.T) {
	file := func(path string) string { return `driver: "file", path: ` + path }
	mount := func(texts ...string) kube.Options { return kube.Options{Mount: texts} }
	env := func(texts ...string) kube.Options { return kube.Options{Env: texts} }
	const (
		certificates = listener + `, tls: {cert: "/certs/tls.crt", key: "/etc/pipec/tls.key"}`
		twoReplicas  = `deployments: edge: {pipelines: ["a"], replicas: 2}`
	)
	for name, c := range map[string]struct {
		trial
		// want is the severity, and then phrases. It is empty where all is well.
		want []string
	}{
		"a relative path":           {trial{sink: file(`"out/{kind}.json"`)}, nil},
		"a path on the volume":      {trial{sink: `driver: "store", path: "/var/lib/pipec"`}, nil},
		"standard output":           {trial{sink: file(`"/dev/stdout"`)}, nil},
		"a path on the root":        {trial{sink: file(`"/data/out.json"`)}, []string{"error", "--mount /data "}},
		"a file in the root folder": {trial{sink: file(`"/out.json"`)}, []string{"error", "under /var/lib/pipec"}},
		"a look-alike":              {trial{sink: file(`"/var/lib/pipec2/out.json"`)}, []string{"error"}},
		"a way out":                 {trial{sink: file(`"../out.json"`)}, []string{"error", `"/var/lib/out.json"`}},
		"a store on the root":       {trial{sink: `driver: "store", path: "/archive"`}, []string{"error", "--mount /archive "}},
		"a template on the root":    {trial{sink: file(`"/data/{kind}/x.json"`)}, []string{"error", "--mount /data "}},
		"a template at the edge":    {trial{sink: file(`"/var/lib/pipec{kind}/x.json"`)}, []string{"error"}},
		"a Secret's folder":         {trial{sink: file(`"/etc/pipec/out.json"`)}, []string{"error"}},
		"dead letters on the root":  {trial{more: `dead_letters: to: "bad", sinks: bad: {` + file(`"/tmp/bad.json"`) + `}`}, []string{"error", `"bad"`}},
		"a mounted folder":          {trial{sink: file(`"/data/{kind}/x.json"`), options: mount("/data")}, nil},
		"a claim":                   {trial{sink: file(`"/data/x.json"`), options: mount("/data=claim/c")}, nil},
		"a Secret inside a claim":   {trial{sink: file(`"/data/s/x.json"`), options: mount("/data/s=secret/s", "/data=claim/c")}, []string{"error"}},
		"a claim of two replicas":   {trial{sink: file(`"/data/x.json"`), more: twoReplicas, options: mount("/data=claim/c")}, []string{"warning", "each replica"}},
		"a bad default":             {trial{sink: file(`{env: "OUT", default: "/data/x"}`)}, []string{"error", "--env OUT="}},
		"a bad default, replaced":   {trial{sink: file(`{env: "OUT", default: "/data/x"}`), options: env("OUT=x")}, nil},
		"a bad variable":            {trial{sink: file(`{env: "OUT"}`), options: env("OUT=/data/x")}, []string{"error"}},
		"an unknown variable":       {trial{sink: file(`{env: "OUT"}`)}, []string{"warning", "--env OUT="}},

		"a certificate elsewhere":   {trial{source: certificates}, []string{"warning", "--mount /certs=secret/NAME"}},
		"a mounted certificate":     {trial{source: certificates, options: mount("/certs=secret/tls")}, nil},
		"the image's authorities":   {trial{source: puller + `, tls: ca: "/etc/ssl/certs/ca-certificates.crt"`}, nil},
		"a folder in a Secret":      {trial{source: puller + `, tls: ca: "/etc/pipec/kafka/ca.crt"`}, []string{"warning", "/etc/pipec/ca.crt"}},
		"a relative table":          {trial{more: `tables: t: {path: "t.csv", key: "k"}`}, []string{"warning", "Secret app-files"}},
		"logs that are not mounted": {trial{source: file(`"/logs/*/*.log", watch: "1s"`)}, []string{"warning", "--mount /logs=claim/NAME"}},
		"a source that finishes":    {trial{source: file(`"/logs/a"`), options: mount("/logs=claim/c")}, []string{"warning", "watch"}},

		"loopback":              {trial{source: `driver: "http", anonymous: true, listen: "127.0.0.1:81"`}, []string{"error", `listen: ":81"`}},
		"one machine's address": {trial{source: `driver: "http", anonymous: true, listen: "192.0.2.1:81"`}, []string{"error", `listen: ":81"`}},
		"loopback by --env":     {trial{source: `driver: "http", anonymous: true, listen: env: "AT"`, options: env("AT=[::1]:81")}, []string{"error", `--env AT=":81"`}},

		"one port twice by --env": {trial{
			source:  `driver: "http", anonymous: true, listen: env: "AT"`,
			more:    `sources: other: {` + listener + `}, pipelines: b: [{from: "other"}, {to: "out"}]`,
			options: env("AT=:8080"),
		}, []string{"error", "port 8080", `"in"`, `"other"`}},
		"one variable for two listeners": {trial{
			source: `driver: "http", anonymous: true, listen: env: "AT"`,
			more:   `sources: other: {driver: "http", anonymous: true, listen: env: "AT"}, pipelines: b: [{from: "other"}, {to: "out"}]`,
		}, []string{"error", "port 8080"}},
		"one port for TCP and UDP": {trial{
			more:    `sources: other: {driver: "syslog", anonymous: true, protocol: "udp", listen: env: "AT"}, pipelines: b: [{from: "other"}, {to: "out"}]`,
			options: env("AT=:8080"),
		}, nil},

		"a URL by --env":          {trial{sink: hec, options: env("URL=https://splunk:8088")}, nil},
		"a URL without a scheme":  {trial{sink: hec, options: env("URL=splunk:8088")}, []string{"error", "--env URL=https://"}},
		"a URL's port":            {trial{sink: hec, options: env("URL=https://splunk:80880")}, []string{"error", "65535"}},
		"an empty URL":            {trial{sink: hec, options: env("URL=")}, []string{"error"}},
		"tls beside a plain URL":  {trial{sink: hec + `, tls: {}`, options: env("URL=http://splunk:8088")}, []string{"warning", "encrypted"}},
		"an address by --env":     {trial{sink: `driver: "syslog", address: env: "TO"`, options: env("TO=logs:514")}, nil},
		"an address with no port": {trial{sink: `driver: "syslog", address: env: "TO"`, options: env("TO=logs")}, []string{"error", "--env TO="}},
		"brokers by --env":        {trial{sink: `driver: "kafka", topic: "t", brokers: [{env: "B"}]`, options: env("B=a:9092, [::1]:9092,b")}, nil},
		"a broker's port":         {trial{sink: `driver: "kafka", topic: "t", brokers: [{env: "B"}]`, options: env("B=a:9092,b:x")}, []string{"error", "--env B="}},

		"a variable's name":  {trial{sink: `driver: "stdout", body: "hmac_sha256(t, secret('../a b'))"`}, []string{"error", `"../a b"`}},
		"a secret in --env":  {trial{sink: hec, options: env("TOKEN=hunter2")}, []string{"error", "secret TOKEN"}},
		"names that collide": {trial{more: `deployments: {x: pipelines: ["a"], "x-replicas": pipelines: ["a"]}`}, []string{"error", "rename"}},
	} {
		t.Run(name, func(t *testing.T) {
			manifests, findings, err := c.run(t)
			Must(t, err)
			if len(findings) != min(len(c.want), 1) {
				t.Fatalf("got %q, want %q", findings, c.want)
			}
			for _, phrase := range c.want {
				if !strings.Contains(findings[0], phrase) {
					t.Errorf("%q lacks %q", findings[0], phrase)
				}
			}
			isError := c.want != nil && c.want[0] == "error"
			if isError != (manifests == "") {
				t.Errorf("%q came with %d bytes of manifests", findings, len(manifests))
			}
		})
	}
}

func TestABadOptionNamesItsFlag(t *testing.T) {
	for _, c := range []struct {
		flag    string
		options kube.Options
	}{
		{"--storage", kube.Options{Storage: "0Gi"}},
		{"--extra-memory", kube.Options{ExtraMemory: "1GB"}},
		{"--env", kube.Options{Env: []string{"AWS_SECRET_ACCESS_KEY=x"}}},
		{"--env", kube.Options{Env: []string{"PIPEC_DRAIN_TIMEOUT=2m"}}},
		{"--env", kube.Options{Env: []string{"URL=https://kim:hunter2@example.com"}}},
		{"--cpu", kube.Options{CPU: "many"}},
		{"--cpu-limit", kube.Options{CPULimit: "0.1"}},
		{"--pull-secret", kube.Options{PullSecrets: []string{"A"}}},
		{"--service-account", kube.Options{ServiceAccount: "My Account"}},
		{"--service-account", kube.Options{ServiceAccount: "a", Annotations: []string{"a=b"}}},
		{"--service-account-annotation", kube.Options{Annotations: []string{"a b=c"}}},
		{"--env", kube.Options{Env: []string{"A"}}},
		{"--env", kube.Options{Env: []string{"PIPEC_STATE_DIR=/state"}}},
		{"--env-from", kube.Options{EnvFrom: []string{"claim/a"}}},
		{"--mount", kube.Options{Mount: []string{"data"}}},
		{"--mount", kube.Options{Mount: []string{"/var"}}},
		{"--mount", kube.Options{Mount: []string{"/logs=host"}}},
		{"--mount", kube.Options{Mount: []string{"/a", "/a/"}}},
		{"--mount", kube.Options{Mount: []string{"/a=claim/"}}},
	} {
		_, _, err := trial{options: c.options}.run(t)
		if err == nil || !strings.Contains(err.Error(), c.flag) {
			t.Errorf("%+v gives %v", c.options, err)
		}
	}
}
