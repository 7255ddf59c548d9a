package kubernetes

import (
	"encoding/json"
	"log/slog"
	"path/filepath"
	"strings"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/source/internal/follow"
	"github.com/pipec-dev/pipec/runtime/value"
)

// podName is what a pod's folder is named after.
type podName struct {
	Namespace string `json:"namespace"`
	Pod       string `json:"pod"`
	UID       string `json:"uid"`
}

func (n podName) folder() string { return n.Namespace + "_" + n.Pod + "_" + n.UID }

// parseFolder takes apart a folder's name. Neither a namespace nor a pod can have an underscore in its own.
func parseFolder(folder string) (name podName) {
	namespace, rest, _ := strings.Cut(folder, "_")
	name.Namespace = namespace
	name.Pod, name.UID, _ = strings.Cut(rest, "_")
	return name
}

// containerLog is one log file of a container. It points to its pod, so the pod's last labels remain while the file is
// read, even after the pod is forgotten.
type containerLog struct {
	source *source
	path   string
	// pod is nil if the file is never to be read.
	pod *pod
	// described is the pod's description when Origin was last called. origin was made from it, and is nil if the
	// selector does not match it.
	origin    *event.Origin
	described *description
}

func (s *source) subjectOf(path string) follow.Subject {
	log := &containerLog{source: s, path: path}
	name := parseFolder(filepath.Base(filepath.Dir(filepath.Dir(path))))
	if s.wants(name) {
		log.pod = s.pods.get(name)
	}
	return log
}

// Origin implements follow.Subject.
func (l *containerLog) Origin() (*event.Origin, bool) {
	if l.pod == nil {
		return nil, true
	}
	now := l.source.pods.describe(l.pod)
	if now == nil {
		return nil, false
	}
	if now != l.described {
		l.described = now
		l.origin = l.originFor(now)
	}
	mustWait := now == unknown && l.source.hasSelector()
	return l.origin, !mustWait
}

// fields is the records' $meta, apart from stream, which differs from record to record.
type fields struct {
	Namespace   string            `json:"namespace"`
	Pod         string            `json:"pod"`
	Container   string            `json:"container"`
	Node        string            `json:"node"`
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations,omitzero"`
}

// originFor gives nil for a pod that the selector leaves out, or cannot judge yet.
func (l *containerLog) originFor(d *description) *event.Origin {
	s, name := l.source, l.pod.name
	switch {
	case d == unknown && s.hasSelector():
		const message = "the API server has not told of a pod, so its lines wait on disk until the selector can judge it"
		s.host.Warn("files_without_labels", 1, message, slog.String("path", l.path))
		s.pods.noteHeldBack(l.pod)
		return nil
	case d == unknown:
		const message = "the API server has not told of a pod, so its lines go on without labels"
		s.host.Warn("files_without_labels", 1, message, slog.String("path", l.path))
	case !s.selector.Matches(d.Labels):
		return nil
	}
	meta := fields{Namespace: name.Namespace, Pod: name.Pod, Container: filepath.Base(filepath.Dir(l.path)), Node: s.node, Labels: orEmpty(d.Labels)}
	if s.pods.keepsAnnotations {
		meta.Annotations = orEmpty(d.Annotations)
	}
	text, _ := json.Marshal(meta) // strings cannot fail
	return &event.Origin{Place: event.Object("path", l.path), Meta: value.JSON(string(text))}
}

// orEmpty keeps a nil map from being written as null.
func orEmpty(m map[string]string) map[string]string {
	if m == nil {
		return map[string]string{}
	}
	return m
}
