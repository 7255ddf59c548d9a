package kube

import (
	"cmp"
	"errors"
	"path"
	"slices"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/emit"
	"github.com/pipec-dev/pipec/compiler/image"
	"github.com/pipec-dev/pipec/compiler/model"
)

// podVariables gives the field of its own pod that the kubernetes source expects in each variable.
var podVariables = map[string]string{"NODE_NAME": "spec.nodeName", "POD_NAME": "metadata.name", "POD_NAMESPACE": "metadata.namespace"}

var errNeedsNamespace = errors.New("a kubernetes source needs --namespace NAME, since the binding of its role must name the account's namespace")

var errNoDaemon = errors.New("--mount FOLDER=host is for the DaemonSet of a kubernetes source, and the spec has none: use FOLDER=claim/NAME")

// daemon is the settings of a workload that reads pod logs, and so runs once on each node, as a DaemonSet.
type daemon struct {
	// logFolders are the node's folders that the sources read.
	logFolders []string
	// UsesAccount says that a source asks the cluster's own API server.
	UsesAccount bool
}

// newDaemon gives nil if no source reads pod logs.
func newDaemon(sources []*model.Source, deployment *model.Deployment, values map[string]string, diags *diag.List) *daemon {
	if !slices.ContainsFunc(sources, (*model.Source).ReadsPods) {
		return nil
	}
	d := &daemon{}
	for _, source := range sources {
		if source.ReadsPods() {
			d.add(source, values, diags)
		} else if source.Driver.Arrival == model.Pull {
			warning := warnf(diags, source.Pos, "the source %q would run on every node, beside a kubernetes source", source.Name)
			warning.Help = "give its pipeline an entry of its own in deployments"
		}
	}
	if deployment.Replicas > 1 {
		warning := warnf(diags, deployment.Pos, "the deployment %q runs once on each node, since it has a kubernetes source", deployment.Name)
		warning.Help = "remove replicas"
	}
	return d
}

// warnOfPodSecurity says that mounting the node's folders needs the privileged Pod Security level. At a lower level,
// kubectl accepts the manifests, but no pod is ever created.
func warnOfPodSecurity(sources []*model.Source, namespace string, diags *diag.List) {
	reader := sources[slices.IndexFunc(sources, (*model.Source).ReadsPods)]
	warning := warnf(diags, reader.Pos, "the source %q needs folders of the node, so its namespace must allow the privileged Pod Security level", reader.Name)
	warning.Help = "kubectl label namespace " + namespace + " pod-security.kubernetes.io/enforce=privileged"
}

func (d *daemon) add(source *model.Source, values map[string]string, diags *diag.List) {
	d.UsesAccount = d.UsesAccount || model.Lookup(source.Config, "api") == nil
	for _, f := range pathsIn(source.Config, file{}, "path") {
		folder := path.Clean(cmp.Or(values[f.variable], f.path))
		if !canMount(folder) {
			mistake := diags.Errorf(diag.Schema, f.pos, "the source %q reads %q, which cannot be mounted from the node", source.Name, folder)
			mistake.Help = f.remedy(`the kubelet's folder, such as "/var/log/pods"`)
		} else if !slices.Contains(d.logFolders, folder) {
			d.logFolders = append(d.logFolders, folder)
		}
	}
}

// Variables gives the variables that come from the pod's own fields.
func (*daemon) Variables() map[string]string { return podVariables }

// takePodVariables removes every other source of the variables that come from the pod's own fields, in case the spec
// reads them too.
func (e *environment) takePodVariables() {
	for name := range podVariables {
		delete(e.Values, name)
	}
	e.References = slices.DeleteFunc(e.References, func(need emit.Need) bool { return podVariables[need.Name] != "" })
}

// HostFolder is the node's folder that takes the place of a replica's volume.
func (w *workload) HostFolder() string { return path.Join(image.Volume, w.Namespace, w.Name) }

// MountsToken reports whether the workload's pods get their account's token.
func (w *workload) MountsToken() bool { return w.MountToken || w.Daemon != nil && w.Daemon.UsesAccount }

// NeedsRole reports whether the account must be allowed to read pods.
func (a *application) NeedsRole() bool {
	return slices.ContainsFunc(a.Workloads, func(w *workload) bool { return w.Daemon != nil && w.Daemon.UsesAccount })
}

// hasIdleHostMount reports whether a node's folder is asked for, though no workload runs on each node.
func (a *application) hasIdleHostMount() bool {
	isAsked := slices.ContainsFunc(a.userMounts, func(m mount) bool { return m.Kind == hostFolder })
	return isAsked && !slices.ContainsFunc(a.Workloads, func(w *workload) bool { return w.Daemon != nil })
}

// Role names the ClusterRole and its binding. Their names are cluster-wide, so they include the namespace.
func (a *application) Role() string { return "pipec:" + a.Namespace + ":" + a.App }
