package kubernetes

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/state"
)

const (
	// patience is how long a pod's lines wait for the API server to tell of it.
	patience = 5 * time.Second
	// keepDeleted is how long a deleted pod is remembered at least, since its files may not have been found yet.
	keepDeleted = time.Minute
)

// description is what the API server says of a pod. It never changes: a new one takes its place.
type description struct {
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

// unknown describes a pod that the API server has not told of in time.
var unknown = &description{}

// pod is one that the API server or a folder has told of. The lock of pods guards all but its name.
type pod struct {
	name podName
	// description is nil until the API server has given one.
	description *description
	// firstSeen is when this run learnt of it.
	firstSeen time.Time
	// absentSince is zero while the API server has the pod.
	absentSince time.Time
	// isHeldBack says that its lines have waited in vain for a description, without which the selector cannot judge it.
	isHeldBack bool
}

// pods has the node's pods, and deleted ones whose logs remain. They are saved, so that a restart knows them even if
// they have been deleted meanwhile, or the API server is down.
type pods struct {
	journal *state.Journal
	// keepsAnnotations says that the spec reads them. Otherwise they are dropped, as they may be large or private.
	keepsAnnotations bool
	// missed has a token when a pod's lines are waiting for its description. That ends the pause before the next
	// request.
	missed chan struct{}
	// hasListed says that the API server has given a list in this run.
	hasListed atomic.Bool
	// isWatched says that changes are coming in, so that the descriptions are up to date.
	isWatched atomic.Bool

	mu     sync.Mutex
	byName map[podName]*pod
	// trustedFrom is the time before which all lines wait, since the saved descriptions may be out of date. The first
	// answer or failure of the API server clears it.
	trustedFrom time.Time
	isUnsaved   bool
}

// savedPod is one section of the journal.
type savedPod struct {
	podName
	description
}

func openPods(host *driver.Host) (*pods, error) {
	dir, err := host.StateDir()
	if err != nil {
		return nil, err
	}
	p := &pods{
		journal: state.NewJournal(filepath.Join(dir, "pods"+state.PositionsEnding), "pods", 1),
		missed:  make(chan struct{}, 1), byName: map[podName]*pod{},
	}
	err = p.journal.Read(host.Component, func(section []byte) bool {
		var saved savedPod
		err := json.Unmarshal(section, &saved)
		if err == nil {
			p.get(saved.podName).description = &saved.description
		}
		return err == nil
	})
	return p, err
}

// begin must be called before the first request to the API server.
func (p *pods) begin(keepsAnnotations bool) {
	p.keepsAnnotations = keepsAnnotations
	p.trustedFrom = time.Now().Add(patience)
}

// get gives the pod of a name, which it adds if need be.
func (p *pods) get(name podName) *pod {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.byName[name] == nil {
		p.byName[name] = &pod{name: name, firstSeen: time.Now(), absentSince: time.Now()}
	}
	return p.byName[name]
}

// describe gives a pod's description, or unknown if none has come in time. It gives nil while the pod's lines should
// wait.
func (p *pods) describe(pod *pod) *description {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case time.Now().Before(p.trustedFrom):
		return nil
	case pod.description != nil:
		return pod.description
	case time.Since(pod.firstSeen) > patience:
		return unknown
	}
	select {
	case p.missed <- struct{}{}:
	default:
	}
	return nil
}

func (p *pods) noteHeldBack(pod *pod) {
	p.mu.Lock()
	defer p.mu.Unlock()
	pod.isHeldBack = pod.description == nil
}

// heldBack gives the folders of the pods whose lines are held back.
func (p *pods) heldBack() (folders []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for name, pod := range p.byName {
		if pod.isHeldBack {
			folders = append(folders, name.folder())
		}
	}
	return folders
}

// update takes in what the API server says of one pod.
func (p *pods) update(m metadata, isDeleted bool) {
	now := &description{Labels: m.Labels}
	if p.keepsAnnotations {
		now.Annotations = m.Annotations
	}
	pod := p.get(m.podName())
	p.mu.Lock()
	defer p.mu.Unlock()
	pod.isHeldBack = false
	pod.absentSince = time.Time{}
	if isDeleted {
		pod.absentSince = time.Now()
	}
	before := pod.description
	if before == nil || !maps.Equal(before.Labels, now.Labels) || !maps.Equal(before.Annotations, now.Annotations) {
		pod.description = now
		p.isUnsaved = true
	}
}

// replace takes in the list of all the node's pods.
func (p *pods) replace(listed []object) {
	isListed := map[podName]bool{}
	for _, item := range listed {
		p.update(item.Metadata, false)
		isListed[item.Metadata.podName()] = true
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for name, pod := range p.byName {
		if !isListed[name] && pod.absentSince.IsZero() {
			pod.absentSince = time.Now()
		}
	}
}

// trust ends the wait for the first list, which has come or failed.
func (p *pods) trust() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.trustedFrom = time.Time{}
}

// sweep forgets the pods that neither the API server nor the kubelet's folder has any more.
func (p *pods) sweep(logs string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for name, pod := range p.byName {
		if pod.absentSince.IsZero() || time.Since(pod.absentSince) < keepDeleted {
			continue
		}
		_, err := os.Lstat(filepath.Join(logs, name.folder()))
		if errors.Is(err, fs.ErrNotExist) {
			delete(p.byName, name)
			p.isUnsaved = true
		}
	}
}

// save writes the pods if any has changed. One goroutine may call it.
func (p *pods) save() error {
	saved, isChanged := p.takeChanges()
	if !isChanged {
		return nil
	}
	err := p.journal.Rewrite(func(add func([]byte)) {
		for _, pod := range saved {
			section, _ := json.Marshal(pod) // strings cannot fail
			add(section)
		}
	})
	p.mu.Lock()
	defer p.mu.Unlock()
	p.isUnsaved = p.isUnsaved || err != nil
	return err
}

// takeChanges gives all the described pods, if any has changed since the last call.
func (p *pods) takeChanges() (all []savedPod, isChanged bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.isUnsaved {
		return nil, false
	}
	p.isUnsaved = false
	for name, pod := range p.byName {
		if pod.description != nil {
			all = append(all, savedPod{name, *pod.description})
		}
	}
	return all, true
}
