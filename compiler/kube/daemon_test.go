package kube_test

import (
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/compiler/kube"
)

func TestPodLogsAreReadByADaemonSetThatMayOnlyListAndWatchPods(t *testing.T) {
	const pod = "DaemonSet.spec.template.spec."
	trial{source: `driver: "kubernetes"`, options: kube.Options{Namespace: "logging"}}.expect(t, map[string]string{
		"ClusterRole.rules":                   `[{"apiGroups":[""],"resources":["pods"],"verbs":["list","watch"]}]`,
		"ClusterRoleBinding.subjects":         `[{"kind":"ServiceAccount","name":"app","namespace":"logging"}]`,
		"DaemonSet.metadata.namespace":        `"logging"`,
		"DaemonSet.spec.volumeClaimTemplates": "",
		pod + "automountServiceAccountToken":  "true",
		pod + "volumes[0].hostPath":           `{"path":"/var/lib/pipec/logging/app","type":"DirectoryOrCreate"}`,
		pod + "containers[0].volumeMounts[2]": `{"name":"logs-1","mountPath":"/var/log/pods","readOnly":true}`,
		pod + "containers[0].env[0]":          `{"name":"NODE_NAME","valueFrom":{"fieldRef":{"fieldPath":"spec.nodeName"}}}`,
	})
}

func TestADaemonSetNeedsANamespaceAndAFolderOfTheNode(t *testing.T) {
	_, _, err := trial{source: `driver: "kubernetes"`}.run(t)
	if err == nil || !strings.Contains(err.Error(), "--namespace") {
		t.Errorf("without a namespace: %v", err)
	}
	manifests, findings, _ := trial{source: `driver: "kubernetes", path: "pods"`, options: kube.Options{Namespace: "logging"}}.run(t)
	if manifests != "" || !strings.Contains(strings.Join(findings, "\n"), "cannot be mounted from the node") {
		t.Errorf("with a relative path: %q", findings)
	}
}

func TestADaemonSetMountsTheTargetsOfLinksReadOnly(t *testing.T) {
	const pod = "DaemonSet.spec.template.spec."
	options := kube.Options{Namespace: "logging", Mount: []string{"/var/lib/docker/containers=host", "/var/log/pods=host"}}
	trial{source: `driver: "kubernetes"`, options: options}.expect(t, map[string]string{
		pod + "volumes[3].hostPath":           `{"path":"/var/lib/docker/containers","type":"Directory"}`,
		pod + "containers[0].volumeMounts[3]": `{"name":"mount-1","mountPath":"/var/lib/docker/containers","readOnly":true}`,
		pod + "containers[0].volumeMounts[4]": "",
	})
}

func TestADaemonSetTellsOfTheLevelThatItsNamespaceNeeds(t *testing.T) {
	_, findings, err := trial{source: `driver: "kubernetes"`, options: kube.Options{Namespace: "logging"}}.run(t)
	if err != nil || len(findings) != 1 || !strings.Contains(findings[0], "namespace logging pod-security.kubernetes.io/enforce=privileged") {
		t.Errorf("got %q, %v", findings, err)
	}
}
