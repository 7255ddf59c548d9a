// Package partition is the layout of the store: a folder for each hour, with files that are never reused.
package partition

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"time"
)

const (
	dateLayout = "date=2006-01-02"
	hourLayout = "hour=15"
	// version is the version of the store's format. Each file's name carries it.
	version = "1"
)

var fileName = regexp.MustCompile(`^\d{8}T\d{6}\.\d{9}Z-[A-Z0-9]+\.v(\d+)\.ndjson\.zst$`)

// Hour is the folder of what was archived in one hour, in UTC.
type Hour struct {
	Start time.Time
	Path  string
}

// End is when the next hour starts.
func (h Hour) End() time.Time { return h.Start.Add(time.Hour) }

// NewFile gives a path that no other writer has. Within a folder, names sort by time.
func NewFile(root string, now time.Time) string {
	now = now.UTC()
	name := fmt.Sprintf("%sZ-%.8s.v%s.ndjson.zst", now.Format("20060102T150405.000000000"), rand.Text(), version)
	return filepath.Join(root, now.Format(dateLayout), now.Format(hourLayout), name)
}

// Hours lists, oldest first, the hours that overlap a range of time. A zero until has no end.
func Hours(root string, since, until time.Time) (hours []Hour, err error) {
	overlaps := func(start time.Time, length time.Duration) bool {
		return start.Add(length).After(since) && (until.IsZero() || start.Before(until))
	}
	dates, err := os.ReadDir(root)
	for _, date := range dates {
		day, notDate := time.Parse(dateLayout, date.Name())
		if notDate != nil || !overlaps(day, 24*time.Hour) {
			continue
		}
		entries, err := os.ReadDir(filepath.Join(root, date.Name()))
		if err != nil && !os.IsNotExist(err) {
			return nil, err
		}
		for _, entry := range entries {
			start, notHour := time.Parse(dateLayout+hourLayout, date.Name()+entry.Name())
			if notHour == nil && overlaps(start, time.Hour) {
				hours = append(hours, Hour{start, filepath.Join(root, date.Name(), entry.Name())})
			}
		}
	}
	return hours, err
}

// Files lists, oldest first, the files that a store sink wrote in the hour, and the others in its folder.
func (h Hour) Files() (own, others []string, err error) {
	entries, err := os.ReadDir(h.Path)
	if os.IsNotExist(err) {
		return nil, nil, nil // retention has just removed it
	}
	for _, entry := range entries {
		path := filepath.Join(h.Path, entry.Name())
		match := fileName.FindStringSubmatch(entry.Name())
		switch {
		case match == nil:
			others = append(others, path)
		case match[1] != version:
			return nil, nil, fmt.Errorf("%s is in a store format that this program does not know", path)
		default:
			own = append(own, path)
		}
	}
	return own, others, err
}
