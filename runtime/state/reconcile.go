package state

import (
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/runtime/internal/durable"
)

// found is a holding that is on disk.
type found struct {
	holding
	// files are their paths.
	files []string
}

// reconcile deals with the state on disk that no component of this spec claims. It moves what was renamed, and deletes
// what is discarded. It fails if any of the rest holds acknowledged events.
func (f *Folder) reconcile(changes Changes, log *slog.Logger) error {
	all, err := f.survey()
	if err != nil {
		return err
	}
	var stranded []string
	for _, old := range all {
		if f.claims[old.holding] {
			continue
		}
		heir := holding{HeirOf(old.component, changes.Renamed), old.kind}
		events := countEvents(old)
		switch {
		case f.claims[heir]:
			err = f.move(old, heir, log)
		case slices.Contains(changes.Discarded, old.component) || slices.Contains(changes.Discarded, specName(old.component)):
			log.Warn("discarding state", "component", old.component, "state", old.kind, "lost_events", events)
			err = remove(old)
		case events > 0:
			stranded = append(stranded, f.describe(old, events))
		default:
			f.warnOfUnclaimed(old, log)
		}
		if err != nil {
			return err
		}
	}
	for _, name := range changes.Discarded {
		isNamed := func(old found) bool { return name == old.component || name == specName(old.component) }
		if !slices.ContainsFunc(all, isNamed) {
			log.Warn("--discard-state names a component that has no state", "component", name)
		}
	}
	if stranded != nil {
		return fmt.Errorf("the state folder %s holds acknowledged events that nothing in this program claims: %s", f.Path, strings.Join(stranded, ". "))
	}
	return nil
}

func (f *Folder) survey() (all []found, err error) {
	entries, err := os.ReadDir(f.Path)
	for _, entry := range entries {
		component, notOurs := url.PathUnescape(entry.Name())
		if !entry.IsDir() || notOurs != nil || !strings.Contains(component, ".") {
			continue
		}
		held, listErr := f.holdingsOf(component)
		all = append(all, held...)
		err = errors.Join(err, listErr)
	}
	return all, err
}

func (f *Folder) holdingsOf(component string) (held []found, err error) {
	entries, err := os.ReadDir(f.DirOf(component))
	if os.IsNotExist(err) {
		return nil, nil
	}
	for _, entry := range entries {
		kind := kindOf(entry.Name())
		if kind == "" {
			continue
		}
		i := slices.IndexFunc(held, func(each found) bool { return each.kind == kind })
		if i < 0 {
			i = len(held)
			held = append(held, found{holding: holding{component, kind}})
		}
		held[i].files = append(held[i].files, filepath.Join(f.DirOf(component), entry.Name()))
	}
	return held, err
}

// A pipeline's disk buffer is a component of its own, which a spec names by the pipeline.
const (
	bufferPrefix   = "buffers."
	pipelinePrefix = "pipelines."
)

func specName(component string) string {
	if name, isBuffer := strings.CutPrefix(component, bufferPrefix); isBuffer {
		return pipelinePrefix + name
	}
	return component
}

// HeirOf gives the new name of a renamed component, or "".
func HeirOf(component string, renamed []Rename) string {
	i := slices.IndexFunc(renamed, func(r Rename) bool { return r.Old == specName(component) })
	switch {
	case i < 0:
		return ""
	case strings.HasPrefix(component, bufferPrefix):
		return bufferPrefix + strings.TrimPrefix(renamed[i].New, pipelinePrefix)
	}
	return renamed[i].New
}

// move gives a holding to its heir. It goes file by file, so a kill leaves a part that the next start moves.
func (f *Folder) move(old found, heir holding, log *slog.Logger) error {
	dir := f.DirOf(heir.component)
	err := f.makeWay(old, heir)
	if err != nil {
		return err
	}
	err = os.MkdirAll(dir, 0o700)
	if err != nil {
		return err
	}
	for _, path := range old.files {
		err := os.Rename(path, filepath.Join(dir, filepath.Base(path)))
		if err != nil {
			return err
		}
	}
	_ = os.Remove(f.DirOf(old.component)) // only if it is empty
	log.Info("state is renamed", "from", old.component, "to", heir.component, "state", old.kind)
	return errors.Join(durable.SyncFolder(dir), durable.SyncFolder(f.Path))
}

// makeWay prepares a move when the heir has already run under its new name, and has files of the same names. It deletes
// those if nothing is lost by that, and otherwise fails.
func (f *Folder) makeWay(old found, heir holding) error {
	held, err := f.holdingsOf(heir.component)
	i := slices.IndexFunc(held, func(each found) bool { return each.holding == heir })
	if err != nil || i < 0 || !clash(old, held[i]) {
		return err
	}
	if countEvents(held[i]) > 0 || heir.kind == Positions {
		return fmt.Errorf("both %s and %s have %s in %s, so one cannot take over from the other: run without this entry of renamed, and with --discard-state %s or until %s has drained",
			old.component, heir.component, old.kind, f.Path, specName(old.component), heir.component)
	}
	return remove(held[i])
}

// clash reports whether two holdings have files of the same name.
func clash(a, b found) bool {
	names := map[string]bool{}
	for _, path := range a.files {
		names[filepath.Base(path)] = true
	}
	return slices.ContainsFunc(b.files, func(path string) bool { return names[filepath.Base(path)] })
}

func remove(old found) error {
	for _, path := range old.files {
		err := os.Remove(path)
		if err != nil {
			return err
		}
	}
	_ = os.Remove(filepath.Dir(old.files[0])) // only if it is empty
	return nil
}

func (f *Folder) describe(old found, events int64) string {
	name := specName(old.component)
	putBack := "put it back until it has drained"
	if old.kind == Buffer {
		putBack = `put it back with buffer: "disk" until it has drained`
	}
	return fmt.Sprintf("%s has %d in %s. If it has a new name, add %s to the spec; otherwise %s, or delete them with --discard-state %s",
		name, events, old.kind, f.suggestRename(old), putBack, name)
}

// suggestRename names the heir if only one component could be it.
func (f *Folder) suggestRename(old found) string {
	name := specName(old.component)
	section, _, _ := strings.Cut(name, ".")
	var heirs []string
	for claim := range f.claims {
		held, _ := f.holdingsOf(claim.component) // survey has told of any error
		isNew := !slices.ContainsFunc(held, func(each found) bool { return each.holding == claim })
		if claim.kind == old.kind && isNew {
			heirs = append(heirs, specName(claim.component))
		}
	}
	if len(heirs) != 1 {
		heirs = []string{section + ".NEW"}
	}
	return fmt.Sprintf("renamed: %q: %q", name, heirs[0])
}

func (f *Folder) warnOfUnclaimed(old found, log *slog.Logger) {
	consequence := map[Kind]string{
		Positions: "a source that has taken its place will read its files again",
		Keys:      "a step that has taken its place will pass repeats again",
	}[old.kind]
	if consequence != "" {
		log.Warn(fmt.Sprintf("nothing claims the %s that %s has left, so %s. Add %s to the spec, or delete them with --discard-state %s",
			old.kind, old.component, consequence, f.suggestRename(old), old.component))
	}
}
