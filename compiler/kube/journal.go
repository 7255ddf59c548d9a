package kube

import (
	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
)

// warnOfJournals reports the journald sources, since a pod has neither a journal nor the program that reads one.
func warnOfJournals(sources []*model.Source, diags *diag.List) {
	for _, source := range sources {
		if source.Driver.Name == "journald" {
			warning := warnf(diags, source.Pos, "the source %q needs journalctl and a journal, and these manifests put neither into the pod", source.Name)
			warning.Help = "run the program on the host; or build the image with a --base that has journalctl, and mount the node's /var/log/journal as its directory"
		}
	}
}
