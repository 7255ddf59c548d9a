package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/internal/standin"
)

// podLogs is the kubernetes source on the same lines, in the files of some number of pods.
func podLogs(count int) workload {
	return workload{
		name: fmt.Sprint("kubernetes source, pods: ", count), shape: shape{size: small}, floor: "read and write",
		source: `driver: "kubernetes", path: "pods", api: {url: {env: "PEER"}}`,
		stage:  func(s *scene) error { return stagePods(s, count) },
	}
}

// stagePods spreads the input over the log files of count pods, and starts an API server that knows them.
func stagePods(s *scene, count int) error {
	api, err := standin.StartKubernetes()
	if err != nil {
		return err
	}
	s.closeAtEnd(api)
	s.Env = append(s.Env, "PEER=http://"+api.Address(), "NODE_NAME=node-1", "IN="+filepath.Join(s.Dir, "pods/*/*/*.log"))
	s.isEndless = true
	linesPerPod := (s.data.total() + count - 1) / count
	for i, lines := range slices.Collect(slices.Chunk(s.data.lines, linesPerPod)) {
		pod := standin.Pod{
			Namespace: "shop", Name: fmt.Sprintf("cart-7d9c6b5f4-%05d", i), UID: fmt.Sprint(i),
			Labels: map[string]string{"app.kubernetes.io/name": "cart", "pod-template-hash": "7d9c6b5f4", "team": "checkout"},
		}
		api.Put(pod)
		err = writeContainerLog(filepath.Join(s.Dir, "pods", pod.Folder(), "cart"), lines)
		if err != nil {
			return err
		}
	}
	return nil
}

func writeContainerLog(folder string, lines []string) error {
	const prefix = "2026-03-02T08:00:00.123456789Z stdout F "
	err := os.MkdirAll(folder, 0o700)
	if err != nil {
		return err
	}
	text := prefix + strings.Join(lines, "\n"+prefix) + "\n"
	return os.WriteFile(filepath.Join(folder, "0.log"), []byte(text), 0o600)
}
