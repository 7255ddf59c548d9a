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
	// Watch is how often to look for new files. Zero reads what matches, and finishes.
	Watch time.Duration
}

// New returns the source.
func New(config Config) driver.Source {
	if config.Watch > 0 {
		return follow.New(config.Path, config.Watch, originOf)
	}
	return &oneShot{patterns: config.Path}
}

func originOf(path string) event.Origin {
	return event.Origin{Place: event.Object("path", path), Meta: value.JSON(event.Object("path", path, "name", filepath.Base(path)))}
}
