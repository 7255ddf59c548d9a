// Package kube writes the Kubernetes manifests of a spec.
package kube

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/pipec-dev/pipec/compiler/emit"
	"github.com/pipec-dev/pipec/compiler/image"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/plan"
	"github.com/pipec-dev/pipec/compiler/types"
	"github.com/pipec-dev/pipec/templates"
)

// Options are what the spec does not say. Storage may be empty.
type Options struct{ Image, Storage string }

// workload is one deployment, for the template.
type workload struct {
	Options
	App, Name, Deployment, Volume string
	Replicas, User, AdminPort     int
	MemoryMiB                     int64
	Needs                         []emit.Need
	Ports                         []port
	// Addresses has the variables that make a listener reachable from other pods.
	Addresses map[string]string
}

type port struct {
	Name, Protocol string
	Number         int
}

// Labels gives the labels that select the workload.
func (w workload) Labels() string {
	return fmt.Sprintf("{app.kubernetes.io/name: %q, app.kubernetes.io/component: %q}", w.App, label(cmp.Or(w.Deployment, "all")))
}

var quantity = regexp.MustCompile(`^(\d+[MGT]i?)?$`)

// Manifests gives a StatefulSet and its services for each deployment.
func Manifests(spec *model.Spec, options Options) (string, error) {
	if _, err := name.ParseReference(options.Image); err != nil {
		return "", err
	} else if !quantity.MatchString(options.Storage) {
		return "", fmt.Errorf("%q is no size: write one such as 50Gi", options.Storage)
	}
	deployments := spec.Deployments
	if deployments == nil {
		deployments = []*model.Deployment{{Replicas: 1}}
	}
	var workloads []workload
	for _, deployment := range deployments {
		w, err := newWorkload(spec, deployment, options)
		if err != nil {
			return "", err
		}
		workloads = append(workloads, w)
	}
	var out strings.Builder
	manifests := template.New("kubernetes.yaml").Delims("[[", "]]").Funcs(template.FuncMap{"quote": types.Quote})
	err := template.Must(manifests.ParseFS(templates.Files, "kubernetes.yaml")).Execute(&out, workloads)
	return strings.TrimPrefix(out.String(), "\n"), err
}

var notInLabel = regexp.MustCompile(`[^a-z0-9]+`)

// label makes a DNS label that leaves room for suffixes. One that loses more than its dashes gets a digest, to stay distinct.
func label(text string) string {
	cleaned := strings.Trim(notInLabel.ReplaceAllString(strings.ToLower(text), "-"), "-")
	if cleaned == text && cleaned[0] >= 'a' && len(cleaned) <= 40 {
		return cleaned
	}
	return fmt.Sprintf("%s-%.2x", strings.TrimRight(fmt.Sprintf("%.35s", cmp.Or(strings.TrimLeft(cleaned, "0123456789-"), "pipec")), "-"), sha256.Sum256([]byte(text)))
}

const gib = 1 << 30

func newWorkload(spec *model.Spec, deployment *model.Deployment, options Options) (workload, error) {
	w := workload{
		Options: options, App: label(spec.Name), Name: label(strings.TrimSuffix(spec.Name+"-"+deployment.Name, "-")), Deployment: deployment.Name,
		Replicas: deployment.Replicas, User: image.User, Volume: image.Volume, Addresses: map[string]string{},
	}
	var parts []plan.Part
	w.Needs, parts = emit.Needs(spec, deployment.Name)
	w.MemoryMiB = memoryFor(spec.Limits, parts) >> 20
	storage := int64(2 * gib) // the dead letters' 1 GiB, and checkpoints
	for _, part := range parts {
		switch part := part.(type) {
		case *plan.Spool:
			storage += part.MaxDisk
		case *plan.Sink:
			storage += map[string]int64{"aws_s3": 2 * gib, "store": 20 * gib, "file": 20 * gib}[part.Driver.Name]
		case *plan.Source:
			if err := w.expose(part.Source); err != nil {
				return w, err
			}
		}
	}
	w.Storage, w.AdminPort = cmp.Or(w.Storage, fmt.Sprint((storage+gib-1)/gib, "Gi")), w.freePort(9090)
	w.Needs = slices.DeleteFunc(w.Needs, func(need emit.Need) bool { return w.Addresses[need.Name] != "" })
	return w, nil
}

func (w *workload) freePort(number int) int {
	for slices.ContainsFunc(w.Ports, func(p port) bool { return p.Number == number }) {
		number++
	}
	return number
}

func (w *workload) expose(source *model.Source) error {
	listener, listens := source.Listener()
	if !listens {
		return nil
	}
	number := cmp.Or(listener.Port, w.freePort(8080))
	if listener.Env != "" {
		w.Addresses[listener.Env] = fmt.Sprint(":", number)
	} else if listener.Host == "localhost" || net.ParseIP(listener.Host).IsLoopback() || listener.Port == 0 {
		return fmt.Errorf(`%s: no other pod could reach the source %q: write listen: ":%d"`, source.Pos, source.Name, number)
	}
	w.Ports = append(w.Ports, port{fmt.Sprint(listener.Protocol, "-", number), strings.ToUpper(listener.Protocol), number})
	return nil
}
