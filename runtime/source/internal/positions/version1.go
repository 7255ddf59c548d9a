package positions

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"time"

	"github.com/pipec-dev/pipec/runtime/source/internal/content"
	"github.com/pipec-dev/pipec/runtime/source/internal/find"
	"github.com/pipec-dev/pipec/runtime/source/internal/rotation"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

// version1 is the content of files.json.
type version1 struct {
	Version int `json:"version"`
	Files   []struct {
		content.Identity
		Name     string `json:"name"`
		Path     string `json:"path"`
		Offset   int64  `json:"offset"`
		Line     int64  `json:"line"`
		Preamble []byte `json:"preamble"`
		// Mark is of the file's own bytes, packed or not.
		Mark   content.Mark `json:"mark"`
		Whole  bool         `json:"whole"`
		Missed time.Time    `json:"missed"`
	} `json:"files"`
}

// readVersion1 gives the records of a files.json, with new IDs, and when it was saved. A missing file has neither.
func readVersion1(path string, c *telemetry.Component) (records []*Record, saved time.Time, err error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, time.Time{}, nil
	} else if err != nil {
		return nil, time.Time{}, err
	}
	bytes, err := os.ReadFile(path)
	if err != nil {
		return nil, time.Time{}, err
	}
	var stored version1
	damage := json.Unmarshal(bytes, &stored)
	if stored.Version > 1 {
		return nil, time.Time{}, fmt.Errorf("%s has a format that this program does not know", path)
	} else if damage != nil {
		c.Lost("state_sections", 1, "a state file is damaged, so every file is read from its start", slog.String("file", path))
		stored.Files = nil
	}
	for _, file := range stored.Files {
		record := &Record{
			ID: NewID(), Name: file.Name, Home: rotation.LivePath(find.Target(file.Name)), Path: find.Target(file.Path),
			Identity: file.Identity, Print: content.Print{Text: file.Mark},
			Offset: file.Offset, Line: file.Line, Preamble: file.Preamble, Missed: file.Missed,
		}
		if file.Whole {
			record.Packed = file.Mark
			record.WholeAt = file.Mark.Size
		}
		records = append(records, record)
	}
	return records, info.ModTime(), nil
}
