package positions

import (
	"encoding/json"
	"errors"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/pipec-dev/pipec/runtime/state"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

// section is one entry of the journal.
type section struct {
	Began   time.Time `json:"began"`
	Changed []*Record `json:"changed,omitempty"`
	Removed []string  `json:"removed,omitempty"`
}

// recordsPerSection bounds what damage to a rewritten journal costs.
const recordsPerSection = 256

// Store is the journal of one source. One goroutine may use it at a time.
type Store struct {
	// Began is the time of the very first start, and IsNew says that this is that start.
	Began time.Time
	IsNew bool

	journal *state.Journal
	// version1 is the path of the former format's file, until that is removed.
	version1 string
}

// Open reads the store in a folder, and gives its records.
func Open(dir string, c *telemetry.Component) (*Store, []*Record, error) {
	s := &Store{
		journal:  state.NewJournal(filepath.Join(dir, "files"+state.PositionsEnding), "positions", 2),
		version1: filepath.Join(dir, "files.json"),
	}
	byID := map[string]*Record{}
	err := s.journal.Read(c, func(bytes []byte) bool { return s.apply(bytes, byID) })
	records := slices.Collect(maps.Values(byID))
	if err == nil && s.Began.IsZero() {
		records, s.Began, err = readVersion1(s.version1, c)
	}
	if s.Began.IsZero() {
		s.Began = time.Now()
		s.IsNew = true
	}
	return s, records, err
}

func (s *Store) apply(bytes []byte, byID map[string]*Record) (makesSense bool) {
	var stored section
	err := json.Unmarshal(bytes, &stored)
	if err != nil || slices.Contains(stored.Changed, nil) {
		return false
	}
	s.Began = stored.Began
	for _, record := range stored.Changed {
		err = record.unescape()
		if err != nil {
			return false
		}
		byID[record.ID] = record
	}
	for _, id := range stored.Removed {
		delete(byID, id)
	}
	return true
}

// Save makes changes durable, all or none. It asks for all the records when the journal is due to be rewritten.
func (s *Store) Save(changed []*Record, removed []string, all iter.Seq[*Record]) error {
	if !s.journal.NeedsRewrite() {
		err := s.journal.Append(s.encode(changed, removed))
		// If these changes have made the journal due, it is rewritten now. So a large save bears that cost, and a small
		// one stays cheap.
		if err != nil || !s.journal.NeedsRewrite() {
			return err
		}
	}
	err := s.journal.Rewrite(func(add func([]byte)) {
		add(s.encode(nil, nil)) // Began is kept even without records
		for records := range slices.Chunk(slices.Collect(all), recordsPerSection) {
			add(s.encode(records, nil))
		}
	})
	if err != nil || s.version1 == "" {
		return err
	}
	err = os.Remove(s.version1)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	s.version1 = ""
	return nil
}

func (s *Store) encode(changed []*Record, removed []string) []byte {
	stored := section{Began: s.Began, Removed: removed}
	for _, record := range changed {
		stored.Changed = append(stored.Changed, record.escaped())
	}
	bytes, _ := json.Marshal(stored) // none of the types can fail
	return bytes
}
