package main

import (
	"context"
	"errors"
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

func stagePods(s *scene, count int) error {
	api, err := standin.StartKubernetes()
	if err != nil {
		return err
	}
	context.AfterFunc(s.ctx, func() { _ = api.Close() })
	s.Env = append(s.Env, "PEER=http://"+api.Address(), "NODE_NAME=node-1", "IN="+filepath.Join(s.Dir, "pods/*/*/*.log"))
	for i, records := range slices.Collect(slices.Chunk(s.data.lines, (s.data.total()+count-1)/count)) {
		pod := standin.Pod{
			Namespace: "shop", Name: fmt.Sprintf("cart-7d9c6b5f4-%05d", i), UID: fmt.Sprint(i),
			Labels: map[string]string{"app.kubernetes.io/name": "cart", "pod-template-hash": "7d9c6b5f4", "team": "checkout"},
		}
		api.Put(pod)
		folder := filepath.Join(s.Dir, "pods", pod.Folder(), "cart")
		const prefix = "2026-03-02T08:00:00.123456789Z stdout F "
		text := prefix + strings.Join(records, "\n"+prefix) + "\n"
		err = errors.Join(err, os.MkdirAll(folder, 0o700), os.WriteFile(filepath.Join(folder, "0.log"), []byte(text), 0o600))
	}
	return errors.Join(err, untilDelivered(s))
}
