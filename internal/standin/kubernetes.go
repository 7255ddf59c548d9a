package standin

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"sync"
)

// Kubernetes is an API server that lists and watches the pods of one node.
type Kubernetes struct {
	*Listener
	server *http.Server

	mu      sync.Mutex
	changes []podChange
	// oldest is the first version that a watch can start from.
	oldest int
	token  string
	// changed is closed by the next change.
	changed chan struct{}
}

// Pod is a pod's metadata.
type Pod struct {
	Namespace       string            `json:"namespace"`
	Name            string            `json:"name"`
	UID             string            `json:"uid"`
	ResourceVersion string            `json:"resourceVersion"`
	Labels          map[string]string `json:"labels,omitempty"`
	Annotations     map[string]string `json:"annotations,omitempty"`
}

// Folder gives the name of the pod's folder of logs.
func (p Pod) Folder() string { return p.Namespace + "_" + p.Name + "_" + p.UID }

type podObject struct {
	Metadata Pod `json:"metadata"`
}

type podList struct {
	// Metadata has only the list's ResourceVersion.
	Metadata Pod         `json:"metadata"`
	Items    []podObject `json:"items"`
}

// podChange is an event of a watch. Its version is its place among all changes, counted from 1.
type podChange struct {
	Type   string    `json:"type"`
	Object podObject `json:"object"`
}

// StartKubernetes starts a server with no pods.
func StartKubernetes() (*Kubernetes, error) {
	listener, err := Listen("0")
	if err != nil {
		return nil, err
	}
	k := &Kubernetes{Listener: listener, changed: make(chan struct{})}
	k.server = &http.Server{Handler: http.HandlerFunc(k.serve)}
	go func() { _ = k.server.Serve(listener) }() // it ends with Close
	return k, nil
}

// Close stops the server.
func (k *Kubernetes) Close() error { return k.server.Close() }

// Put creates or changes a pod.
func (k *Kubernetes) Put(pod Pod) { k.change("MODIFIED", pod) }

// Delete deletes a pod.
func (k *Kubernetes) Delete(pod Pod) { k.change("DELETED", pod) }

func (k *Kubernetes) change(kind string, pod Pod) {
	k.mu.Lock()
	defer k.mu.Unlock()
	pod.ResourceVersion = strconv.Itoa(len(k.changes) + 1)
	k.changes = append(k.changes, podChange{kind, podObject{pod}})
	close(k.changed)
	k.changed = make(chan struct{})
}

// Compact forgets the changes so far, so that a watch that has missed one must list again.
func (k *Kubernetes) Compact() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.oldest = len(k.changes)
}

// Demand makes the server refuse later requests that lack this bearer token.
func (k *Kubernetes) Demand(token string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.token = token
}

func (k *Kubernetes) serve(w http.ResponseWriter, r *http.Request) {
	k.mu.Lock()
	changes, oldest, token := k.changes, k.oldest, k.token
	k.mu.Unlock()
	version, _ := strconv.Atoi(r.FormValue("resourceVersion")) // none is as good as 0
	switch {
	case token != "" && r.Header.Get("Authorization") != "Bearer "+token:
		w.WriteHeader(http.StatusUnauthorized)
	case r.FormValue("watch") == "":
		listPods(w, changes)
	case version < oldest:
		_, _ = w.Write([]byte(`{"type":"ERROR","object":{"kind":"Status","metadata":{},"code":410,"message":"too old"}}`))
	default:
		k.watch(w, r, version)
	}
}

func listPods(w http.ResponseWriter, changes []podChange) {
	pods := map[string]podObject{}
	for _, change := range changes {
		pods[change.Object.Metadata.UID] = change.Object
		if change.Type == "DELETED" {
			delete(pods, change.Object.Metadata.UID)
		}
	}
	list := podList{
		Metadata: Pod{ResourceVersion: strconv.Itoa(len(changes))},
		Items:    slices.Collect(maps.Values(pods)),
	}
	_ = json.NewEncoder(w).Encode(list) // the client may be gone
}

func (k *Kubernetes) watch(w http.ResponseWriter, r *http.Request, version int) {
	for r.Context().Err() == nil {
		k.mu.Lock()
		changes, changed := k.changes[version:], k.changed
		k.mu.Unlock()
		for _, change := range changes {
			_ = json.NewEncoder(w).Encode(change) // the request's context tells of a client that is gone
		}
		version += len(changes)
		_ = http.NewResponseController(w).Flush()
		select {
		case <-changed:
		case <-r.Context().Done():
		}
	}
}
