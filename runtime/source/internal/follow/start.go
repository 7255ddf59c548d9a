package follow

import (
	"io"
	"slices"

	"github.com/pipec-dev/pipec/runtime/source/internal/content"
	"github.com/pipec-dev/pipec/runtime/source/internal/positions"
	"github.com/pipec-dev/pipec/runtime/source/internal/rotation"
)

// passOver marks what a new follower's file holds as not to be sent. It is read all the same, since only that tells
// the header, the line numbers, and where the last record starts.
func (e *examination) passOver(f *follower, c candidate) error {
	switch {
	case !f.IsPacked():
		f.SendFrom = f.Size()
	case c.parsed.IsArchive:
		f.WholeAt = f.Size()
		f.readSize = f.Size()
	default:
		size, err := unpackedSize(c)
		f.SendFrom = size
		return err
	}
	return nil
}

// tellOfOldGenerations logs the rotated files that the very first scan has found, and that will not be read.
func (w *watcher) tellOfOldGenerations() {
	var paths []string
	for record := range w.records {
		if record.Role == positions.Old {
			paths = append(paths, record.Path)
		}
	}
	if len(paths) > 0 {
		w.host.Log.Info("rotated files from before the very first start are not read", "files", len(paths), "example", slices.Min(paths))
	}
}

// passOverUnwanted marks what an ignored file holds by now as never to be sent.
func (w *watcher) passOverUnwanted(f *follower) {
	switch {
	case !f.IsPacked() && f.SendFrom < f.Size():
		f.SendFrom = f.Size()
		w.unsaved[f] = true
	case f.IsPacked() && f.WholeAt < f.Size() && rotation.Parse(f.Path).IsArchive:
		f.WholeAt = f.Size()
		f.readSize = f.Size()
		w.unsaved[f] = true
	}
}

// unpackedSize gives the length of a packed file's text, as far as that is whole.
func unpackedSize(c candidate) (int64, error) {
	file, err := content.Open(c.path, c.id)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	text := content.NewText(io.NewSectionReader(file, 0, content.WholeCharacters(file, c.size)))
	defer text.Close()
	size, _ := io.Copy(io.Discard, text) // the file's turn meets any damage again, and reports it
	return size, nil
}
