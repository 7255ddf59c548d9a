package follow

import (
	"github.com/pipec-dev/pipec/runtime/source/internal/find"
	"github.com/pipec-dev/pipec/runtime/source/internal/positions"
)

// restore makes followers of the stored records.
func (w *watcher) restore() {
	for _, record := range w.loaded {
		f := w.add(*record)
		f.input.Saved(f.Offset)
		if f.Role == positions.Followed && (f.isLive() || namesLive(f.Name, f.Home) || find.Target(f.Name) == f.Home) {
			w.families[f.Home].name = f.Name
		}
	}
	w.loaded = nil
}

// saveAndGoOn saves, and gives turns to the followers that have waited for it. A failure is tried again next time.
func (w *watcher) saveAndGoOn() {
	saved, err := w.save()
	if err != nil {
		w.host.FailUnlessShortage(err)
	}
	for _, f := range byAge(saved) {
		w.schedule(f)
	}
}

func (w *watcher) saveAtExit() error {
	w.owner.Lock()
	defer w.owner.Unlock()
	w.readInbox()
	_, err := w.save()
	return err
}

// save makes the changes durable, and gives the followers whose records may be sent from now on.
func (w *watcher) save() (durable []*follower, err error) {
	// Until a scan is complete, the old generations are not all on record, and would pass for new ones.
	if w.scans == 0 || w.hasSaved && len(w.unsaved) == 0 && len(w.removed) == 0 {
		return nil, nil
	}
	var changed []*positions.Record
	for f := range w.unsaved {
		if f.where != forgotten {
			changed = append(changed, &f.Record)
		}
	}
	var removed []string
	for _, f := range w.removed {
		removed = append(removed, f.ID)
	}
	err = w.store.Save(changed, removed, w.records)
	if err != nil {
		return nil, err
	}
	w.host.Recovered()
	for f := range w.unsaved {
		if f.where == forgotten {
			continue
		}
		f.input.Saved(f.Offset)
		if !f.isDurable && f.Size() > 0 {
			f.isDurable = true
			durable = append(durable, f)
		}
	}
	for _, f := range w.removed {
		w.host.State.Forget(f.input)
	}
	w.unsaved = map[*follower]bool{} // a cleared map would stay as slow to walk as it was at its largest
	w.removed = nil
	w.hasSaved = true
	return durable, nil
}

func (w *watcher) records(yield func(*positions.Record) bool) {
	for _, family := range w.families {
		for f := range family.members {
			wantsMore := yield(&f.Record)
			if !wantsMore {
				return
			}
		}
	}
}
