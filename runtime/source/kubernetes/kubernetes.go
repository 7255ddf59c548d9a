// Package kubernetes is the source that follows the logs of a node's pods, and describes each with what the API
// server says of its pod.
package kubernetes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/selector"
	"github.com/pipec-dev/pipec/runtime/setting"
	"github.com/pipec-dev/pipec/runtime/source/internal/follow"
	"github.com/pipec-dev/pipec/runtime/state"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

// Config is the source's keys.
type Config struct {
	// Path is the kubelet's folder, with the files NAMESPACE_POD_UID/CONTAINER/RESTARTS.log.
	Path                          string
	Namespaces, ExcludeNamespaces []string
	Selector                      string
	// API is nil for the cluster that the program runs in.
	API *setting.KubernetesAPI
}

// searchPeriod is how often the folder is searched for new files, and the pods are saved.
const searchPeriod = time.Second

type source struct {
	config   Config
	host     *driver.Host
	files    driver.Source
	api      *client
	pods     *pods
	selector selector.Selector
	node     string
	// ownPod is the name of the pod that the program runs in. ownNamespace is empty if that is not known.
	ownPod, ownNamespace string
}

// New returns the source.
func New(config Config) driver.Source { return &source{config: config} }

// Keeps implements state.Keeper.
func (*source) Keeps() state.Kind { return state.Positions }

var specialInGlob = regexp.MustCompile(`[*?[\]{}\\]`)

func (s *source) Open(host *driver.Host) error {
	s.host = host
	err := s.locate()
	if err != nil {
		return err
	}
	s.selector, err = selector.Parse(s.config.Selector)
	if err != nil {
		return fmt.Errorf("selector: %w", err)
	}
	_, err = os.ReadDir(s.config.Path)
	if err != nil {
		return fmt.Errorf("cannot read the pods' logs: %w: mount the node's folder, and run as root or in its group", err)
	}
	s.api, err = newClient(s.config.API, s.node)
	if err != nil {
		return err
	}
	s.pods, err = openPods(host)
	if err != nil {
		return err
	}
	if s.hasSelector() {
		// Until the first list no new pod can be judged, so a rollout with a broken role must not pass for ready.
		host.Report(func(status *telemetry.ComponentStatus) { status.Blocked = status.Blocked || !s.pods.hasListed.Load() })
	}
	pattern := filepath.Join(specialInGlob.ReplaceAllString(s.config.Path, `\$0`), "*_*_*", "*", "*.log")
	s.files = follow.New(follow.Options{
		Patterns: []string{pattern}, Period: searchPeriod, SubjectOf: s.subjectOf, AreSubjectsCurrent: s.pods.isWatched.Load,
	})
	return s.files.Open(host)
}

func (s *source) hasSelector() bool { return len(s.selector) > 0 }

// locate finds out on which node and in which pod the program runs.
func (s *source) locate() error {
	s.node = os.Getenv("NODE_NAME")
	if s.node == "" {
		return errors.New("NODE_NAME is not set: give it the pod's spec.nodeName, as the manifests of pipec k8s do")
	}
	hostname, _ := os.Hostname()                                           // it is only a fallback
	namespace, _ := os.ReadFile(filepath.Join(accountFolder, "namespace")) // it is missing outside a cluster
	s.ownPod = cmp.Or(os.Getenv("POD_NAME"), hostname)
	s.ownNamespace = cmp.Or(os.Getenv("POD_NAMESPACE"), strings.TrimSpace(string(namespace)))
	return nil
}

func (s *source) Run(ctx context.Context, in driver.Intake) error {
	var background sync.WaitGroup
	defer background.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s.pods.begin(in.Reads("annotations"))
	watch := &watch{api: s.api, pods: s.pods, trouble: s.host.NewPart()}
	background.Go(func() { watch.run(ctx) })
	background.Go(func() { s.keepPods(ctx) })
	return s.files.Run(ctx, in)
}

// keepPods saves the pods as they change, and forgets those whose logs are gone.
func (s *source) keepPods(ctx context.Context) {
	ticks := time.NewTicker(searchPeriod)
	defer ticks.Stop()
	trouble := s.host.NewPart()
	for ctx.Err() == nil {
		select {
		case <-ticks.C:
		case <-ctx.Done():
		}
		s.pods.sweep(s.config.Path)
		s.showHeldBack(trouble)
		err := s.pods.save()
		if err != nil {
			s.host.FailUnlessShortage(err)
		}
	}
}

// showHeldBack makes the source show as failing while the selector cannot judge some pod, whose lines therefore wait.
func (s *source) showHeldBack(trouble *telemetry.Component) {
	folders := s.pods.heldBack()
	if len(folders) == 0 {
		trouble.Recovered()
		return
	}
	trouble.Trouble(fmt.Errorf("the selector needs labels that the API server has not given, so the logs of %s wait (pods that wait: %d)",
		slices.Min(folders), len(folders)))
}

// wants reports whether a pod may be read, judging by its name and namespace. The program's own pod never is, since its
// output would feed back into it.
func (s *source) wants(name podName) bool {
	isOwn := name.Pod == s.ownPod && name.Namespace == s.ownNamespace
	isIncluded := s.config.Namespaces == nil || slices.Contains(s.config.Namespaces, name.Namespace)
	return isIncluded && !isOwn && !slices.Contains(s.config.ExcludeNamespaces, name.Namespace)
}
