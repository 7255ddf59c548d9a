// Package kube writes the Kubernetes manifests of a spec.
package kube

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"text/template"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/emit"
	"github.com/pipec-dev/pipec/compiler/image"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/plan"
	"github.com/pipec-dev/pipec/templates"
)

// The stages of a pod's stop, in seconds.
const (
	// lingerSeconds lets proxies and load balancers learn that the pod is leaving, before its listeners close.
	lingerSeconds = 10
	// drainSeconds is how long the program waits for its sinks.
	drainSeconds = 25
	// closeSeconds is for saving positions and state after the drain.
	closeSeconds = 15
)

// application is all that the template prints.
type application struct {
	settings
	// App names the service account, the Secret and the ConfigMap that the workloads share.
	App       string
	Workloads []*workload
}

// workload is one deployment.
type workload struct {
	*application
	Name, Deployment, VolumeSize string
	Replicas, User               int
	MemoryMiB                    int64
	network
	environment
	Mounts []mount
	// Daemon is nil unless the workload runs once on each node.
	Daemon *daemon
}

// Manifests gives a service account, and a StatefulSet or a DaemonSet and its services for each deployment.
// The diagnostics say what in the spec would not work in a pod; if one is an error, there are no manifests.
// The error is about the options.
func Manifests(spec *model.Spec, options Options) (string, diag.List, error) {
	settings, err := options.parse()
	if err != nil {
		return "", nil, err
	}
	app := &application{settings: settings, App: label(spec.Name)}
	deployments := spec.Deployments
	if deployments == nil {
		deployments = []*model.Deployment{{Replicas: 1}}
	}
	var diags diag.List
	for _, deployment := range deployments {
		w := app.newWorkload(spec, deployment, &diags)
		if w.Daemon != nil && app.Namespace == "" {
			return "", nil, errNeedsNamespace
		}
		app.checkName(w, deployment, &diags)
		app.Workloads = append(app.Workloads, w)
	}
	if app.hasIdleHostMount() {
		return "", nil, errNoDaemon
	}
	diags = diags.Sorted()
	if diags.HasErrors() {
		return "", diags, nil
	}
	text, err := app.print()
	return text, diags, err
}

func (a *application) newWorkload(spec *model.Spec, deployment *model.Deployment, diags *diag.List) *workload {
	needs, parts := emit.Needs(spec, deployment.Name)
	w := &workload{
		application: a, Name: label(strings.TrimSuffix(spec.Name+"-"+deployment.Name, "-")), Deployment: deployment.Name,
		Replicas: deployment.Replicas, User: image.User,
		VolumeSize: cmp.Or(a.Storage, storageFor(parts)),
		MemoryMiB:  (memoryFor(spec.Limits, parts) + a.extraMemoryFor(spec)) / mib,
	}
	sources := sourcesOf(parts)
	w.network = newNetwork(sources, a.values, diags)
	w.environment = newEnvironment(spec, needs, a.values, w.addresses, diags)
	checkAddresses(parts, a.values, diags)
	w.Daemon = newDaemon(sources, deployment, a.values, diags)
	if w.Daemon != nil {
		w.takePodVariables()
		warnOfPodSecurity(sources, a.Namespace, diags)
	}
	w.Mounts = w.mountsFor(filesOf(spec, parts), diags)
	warnOfRestarts(sources, diags)
	warnOfJournals(sources, diags)
	return w
}

func sourcesOf(parts []plan.Part) (sources []*model.Source) {
	for _, part := range parts {
		source, isSource := part.(*plan.Source)
		if isSource {
			sources = append(sources, source.Source)
		}
	}
	return sources
}

// warnOfRestarts reports the sources that read their input once, since a StatefulSet restarts a program that has ended.
func warnOfRestarts(sources []*model.Source, diags *diag.List) {
	for _, source := range sources {
		if !source.Finishes() {
			continue
		}
		warning := warnf(diags, source.Pos, "the source %q finishes by itself, and reads all its input again whenever the pod restarts", source.Name)
		warning.Help = "run the image as a Job"
		if source.Driver.Name == "file" {
			warning.Help = `add watch: "10s", or ` + warning.Help
		}
	}
}

func warnf(diags *diag.List, pos diag.Pos, format string, args ...any) *diag.Diagnostic {
	warning := diags.Errorf(diag.Schema, pos, format, args...)
	warning.Severity = diag.Warning
	return warning
}

// Account names the pods' service account.
func (a *application) Account() string { return cmp.Or(a.ServiceAccount, a.App) }

// Labels gives the labels that select the workload.
func (w *workload) Labels() string {
	return fmt.Sprintf("{app.kubernetes.io/name: %q, app.kubernetes.io/component: %q}", w.App, label(cmp.Or(w.Deployment, "all")))
}

// LingerSeconds is how long the pod goes on after it is told to stop. Only listeners need that.
func (w *workload) LingerSeconds() int {
	if w.Ports == nil {
		return 0
	}
	return lingerSeconds
}

// DrainSeconds is the program's --drain-timeout.
func (*workload) DrainSeconds() int { return drainSeconds }

// GraceSeconds covers the whole stop, since the kubelet starts counting before the preStop hook.
func (w *workload) GraceSeconds() int { return w.LingerSeconds() + drainSeconds + closeSeconds }

func (a *application) print() (string, error) {
	manifests := template.New("kubernetes.yaml").Delims("[[", "]]").Funcs(template.FuncMap{
		// YAML has each of Go's escapes. JSON's would leave characters in place that YAML refuses, or reads as line ends.
		"quote": strconv.Quote,
		// The kubelet expands $(NAME) in a container's arguments and variables, and reads $$ as $.
		"unexpanded": strings.NewReplacer("$", "$$").Replace,
	})
	var out strings.Builder
	err := template.Must(manifests.ParseFS(templates.Files, "kubernetes.yaml")).Execute(&out, a)
	return strings.TrimPrefix(out.String(), "\n"), err
}
