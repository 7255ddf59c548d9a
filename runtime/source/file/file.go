// Package file is the source that reads files: once, or following them as they grow and rotate.
package file

import (
	"path/filepath"
	"time"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/source/internal/follow"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Config is the source's keys.
type Config struct {
	// Path has paths and globs.
	Path []string
	// Exclude has the globs of files that are passed over.
	Exclude []string
	// Start is "end" to send nothing that the files hold at the very first start.
	Start string
	// Watch is how often to look for new files. Zero reads what matches, and finishes.
	Watch time.Duration
}

// New returns the source.
func New(config Config) driver.Source {
	if config.Watch > 0 {
		return follow.New(follow.Options{
			Patterns: config.Path, Exclude: config.Exclude, Period: config.Watch, StartsAtEnd: config.Start == "end",
			SubjectOf: func(path string) follow.Subject { return &followed{path: path} },
		})
	}
	return &oneShot{patterns: config.Path, exclude: config.Exclude}
}

// followed is a file that is known by its path alone.
type followed struct {
	path string
	// origin is nil until the file has something to read.
	origin *event.Origin
}

// Origin implements follow.Subject.
func (f *followed) Origin() (*event.Origin, bool) {
	if f.origin == nil {
		f.origin = new(originOf(f.path))
	}
	return f.origin, true
}

func originOf(path string) event.Origin {
	return event.Origin{Place: event.Object("path", path), Meta: value.JSON(event.Object("path", path, "name", filepath.Base(path)))}
}
