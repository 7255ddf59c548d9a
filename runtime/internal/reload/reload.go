// Package reload follows small files that are replaced while a program runs, such as certificates and secrets.
package reload

import (
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"
)

// period is the least time between two reads of the files.
const period = time.Second

// Files is a value that is made from the contents of some files. It is safe for concurrent use.
type Files[T any] struct {
	// name is for the log, which must show neither paths nor contents.
	name  string
	paths []string
	parse func(contents []string) (T, error)

	mu    sync.Mutex
	value T
	// contents is what the files held when they were last read, valid or not. It is nil if a file was unreadable.
	contents []string
	looked   time.Time
}

// New reads the files. parse gets the content of each.
func New[T any](name string, parse func(contents []string) (T, error), paths ...string) (*Files[T], error) {
	contents, err := read(paths)
	if err != nil {
		return nil, err
	}
	value, err := parse(contents)
	if err != nil {
		return nil, err
	}
	return &Files[T]{name: name, paths: paths, parse: parse, value: value, contents: contents, looked: time.Now()}, nil
}

// Get gives the latest valid value. So a rotation that is half done, with a new certificate beside the old key,
// changes nothing.
func (f *Files[T]) Get() T {
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Since(f.looked) >= period {
		f.look()
	}
	return f.value
}

func (f *Files[T]) look() {
	f.looked = time.Now()
	contents, err := read(f.paths)
	if slices.Equal(contents, f.contents) {
		return
	}
	f.contents = contents
	if err != nil {
		slog.Warn("a file cannot be read any more, so its last content stays in use", "setting", f.name)
		return
	}
	value, err := f.parse(contents)
	if err != nil {
		slog.Warn("a changed file is not valid, so its last content stays in use", "setting", f.name, "error", err)
		return
	}
	f.value = value
	slog.Info("reloaded", "setting", f.name)
}

func read(paths []string) (contents []string, err error) {
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		contents = append(contents, string(content))
	}
	return contents, nil
}
