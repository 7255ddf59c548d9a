// Package store is the source that replays the embedded archive.
package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/xhit/go-str2duration/v2"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/durable"
	"github.com/pipec-dev/pipec/runtime/internal/partition"
	"github.com/pipec-dev/pipec/runtime/unpack"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Config is the source's keys.
type Config struct {
	Path, Since, Until string
}

// Source implements driver.Source.
type Source struct {
	config Config
	files  []string
}

// New returns the source.
func New(config Config) *Source { return &Source{config: config} }

// Open implements driver.Source.
func (s *Source) Open(c *driver.Host) error {
	now := time.Now()
	since, sinceErr := parseBound("since", s.config.Since, now)
	until, untilErr := parseBound("until", s.config.Until, now)
	err := errors.Join(sinceErr, untilErr)
	if err != nil {
		return err
	}
	if !until.IsZero() && !since.Before(until) {
		return errors.New("since must be before until")
	}
	hours, err := partition.Hours(s.config.Path, since, until)
	for _, hour := range hours {
		own, others, listErr := hour.Files()
		// Files that were compacted or copied in by other tools count too.
		others = slices.DeleteFunc(others, func(path string) bool { return !strings.HasSuffix(path, ".zst") })
		s.files = append(s.files, own...)
		s.files = append(s.files, others...)
		err = errors.Join(err, listErr)
	}
	if err == nil && s.files == nil {
		c.Log.Warn("the store has nothing in this range", "path", s.config.Path)
	}
	return err
}

func parseBound(key, text string, now time.Time) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly, time.DateTime} {
		bound, err := time.Parse(layout, text)
		if err == nil {
			return bound, nil
		}
	}
	age, err := str2duration.ParseDuration(strings.TrimPrefix(text, "-"))
	if err == nil {
		return now.Add(-age), nil
	}
	return time.Time{}, fmt.Errorf("%s is %q: write a time (2026-01-31T08:00:00Z), a date (2026-01-31) or an age (24h)", key, text)
}

// Run implements driver.Source.
func (s *Source) Run(ctx context.Context, in driver.Intake) error {
	driver.ReadEach(ctx, in, s.files, func(reader driver.Reader, path string) {
		stream := reader.Open(event.Origin{Place: event.Object("path", path), Meta: value.JSON("{}")})
		if stream == nil {
			return
		}
		err := read(ctx, stream, path)
		if err != nil && !errors.Is(err, ctx.Err()) {
			stream.Abort(err.Error())
		}
	})
	return nil
}

func read(ctx context.Context, stream driver.Stream, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	// A sink holds the lock while it appends, so this size ends between two frames.
	durable.Lock(file)
	info, err := file.Stat()
	durable.Unlock(file)
	if err != nil {
		return err
	}
	text := unpack.NewReader(io.LimitReader(file, info.Size()))
	defer text.Close()
	return stream.ReadAll(ctx, text)
}
