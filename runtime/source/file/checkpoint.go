package file

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/pipec-dev/pipec/runtime/internal/durable"
)

const checkpointVersion = 1

// checkpoint is the stored form of all that a watcher knows.
type checkpoint struct {
	Version int      `json:"version"`
	Files   []record `json:"files"`
}

// record says how far one file is delivered.
type record struct {
	identity
	// Name is the path under which the file was found, which decides its routing. Path is the latest.
	Name string `json:"name"`
	Path string `json:"path"`
	// Offset, Line and Preamble are a driver.Position in the unpacked text.
	Offset   int64  `json:"offset"`
	Line     int64  `json:"line"`
	Preamble []byte `json:"preamble,omitempty"`
	Mark     mark   `json:"mark"`
	// Whole says that a packed file of Mark's size has nothing after Offset.
	Whole bool `json:"whole,omitempty"`
	// Missed is when the file was first not found after a start.
	Missed time.Time `json:"missed,omitzero"`
}

// mark recognises a file's first Size bytes by those at both ends. An inode alone would not do, since it
// is reused, and neither would the first bytes, since headers repeat.
type mark struct {
	Size   int64  `json:"size"`
	Digest uint64 `json:"digest,string"`
}

const markSpan = 1024

func markOf(file io.ReaderAt, size int64) (mark, error) {
	if size == 0 {
		return mark{}, nil
	}
	var ends [2 * markSpan]byte
	span := min(size, markSpan)
	_, headErr := file.ReadAt(ends[:span], 0)
	_, tailErr := file.ReadAt(ends[span:2*span], size-span)
	return mark{size, xxh3.Hash(ends[:2*span])}, errors.Join(headErr, tailErr)
}

// holds reports whether a file still starts with what the mark was made of.
func (m mark) holds(file io.ReaderAt) bool {
	now, err := markOf(file, m.Size)
	return err == nil && now == m
}

func loadCheckpoint(path string, log *slog.Logger) ([]record, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var stored checkpoint
	err = json.Unmarshal(content, &stored)
	if stored.Version > checkpointVersion {
		return nil, fmt.Errorf("%s has a format that this program does not know", path)
	} else if err != nil {
		log.Warn("the checkpoint is damaged, so every file is read from its start", "path", path)
		stored.Files = nil
	}
	return stored.Files, nil
}

func saveCheckpoint(path string, records []record) error {
	content, err := json.Marshal(checkpoint{checkpointVersion, records})
	if err != nil {
		return err
	}
	return durable.Replace(path, content)
}
