package kube

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
)

const subdomain = `[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*`

var (
	notInLabel    = regexp.MustCompile(`[^a-z0-9]+`)
	objectName    = regexp.MustCompile(`^` + subdomain + `$`)
	annotationKey = regexp.MustCompile(`^(` + subdomain + `/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$`)
	// variableName matches what can name a container's variable, a key of a Secret or a ConfigMap, and that key's file.
	variableName = regexp.MustCompile(`^([-A-Za-z_]|\.[-\w])[-\w.]{0,240}$`)
)

func isObjectName(text string) bool { return len(text) <= 253 && objectName.MatchString(text) }

// label makes a DNS label of a text, short enough to leave room for suffixes. A text that has to be changed for that
// gets a digest, so that different texts keep different labels. Volumes are found by these names, so the result for a
// text must never change.
func label(text string) string {
	cleaned := strings.Trim(notInLabel.ReplaceAllString(strings.ToLower(text), "-"), "-")
	if cleaned == text && cleaned != "" && cleaned[0] >= 'a' && len(cleaned) <= 40 {
		return cleaned
	}
	stem := cmp.Or(strings.TrimLeft(cleaned, "0123456789-"), "pipec")
	stem = strings.TrimRight(fmt.Sprintf("%.35s", stem), "-")
	return fmt.Sprintf("%s-%.2x", stem, sha256.Sum256([]byte(text)))
}

// checkName reports a workload whose objects would replace those of an earlier one.
func (a *application) checkName(w *workload, deployment *model.Deployment, diags *diag.List) {
	takesHeadlessService := func(x, y *workload) bool { return x.Ports != nil && x.Name == y.Name+"-replicas" }
	for _, earlier := range a.Workloads {
		if earlier.Name == w.Name || takesHeadlessService(w, earlier) || takesHeadlessService(earlier, w) {
			mistake := diags.Errorf(diag.Schema, deployment.Pos, "the deployments %q and %q would have a Service of the same name", earlier.Deployment, w.Deployment)
			mistake.Help = "rename one of them"
		}
	}
}
