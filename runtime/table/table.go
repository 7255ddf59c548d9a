// Package table is the files that lookup reads.
package table

import (
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/pipec-dev/pipec/runtime/charset"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/fn/ip"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Config is a table's keys.
type Config struct {
	Path, Key, Match string
	// Reload is 0 to read the file once.
	Reload time.Duration
	// Encoding is assumed for a file with no byte-order mark. It is nil for UTF-8.
	Encoding charset.Encoding
	// OpenDatabase reads a file that is a Database. It is nil for CSV and NDJSON.
	OpenDatabase func(content []byte) (Database, error)
}

// Database is a file that has its own index of networks. Any goroutine may use it.
type Database interface {
	// Row gives the record for an address as JSON, or "". An error means that the file is damaged.
	Row(c *value.Context, address netip.Addr) (string, error)
	// Version says which edition this is, for the log.
	Version() string
}

// Beside gives the Config for a test, which finds a relative path in the spec's folder. Only if the file is not
// there, and is in the working directory, does the path stay as it is.
func (c Config) Beside(folder string) Config {
	beside := filepath.Join(folder, c.Path)
	if !filepath.IsAbs(c.Path) && (exists(beside) || !exists(c.Path)) {
		c.Path = beside
	}
	return c
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Table is the latest version of a file that could be read.
type Table struct {
	config    Config
	component *flow.Component
	current   atomic.Pointer[rows]
	// tried is the version that was last read, or found broken.
	tried os.FileInfo
}

// New adds a table. The program does not start if it cannot be read.
func New(g *flow.Graph, name string, config Config) *Table {
	t := &Table{config: config, component: g.Component(name)}
	t.component.OnStart(func() error {
		err := t.refresh()
		if err == nil && config.Reload > 0 {
			go t.keepCurrent()
		}
		return err
	})
	return t
}

func (t *Table) keepCurrent() {
	for range time.Tick(t.config.Reload) {
		err := t.refresh()
		if err != nil {
			t.component.Counter("failed_reloads").Add(1)
			t.component.Trouble(fmt.Errorf("the old version stays in use: %w", err))
		}
	}
}

func isSame(a, b os.FileInfo) bool {
	return a != nil && b != nil && os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// refresh loads the file if it has changed. After an error, the version before stays in use.
func (t *Table) refresh() error {
	before, err := os.Stat(t.config.Path)
	if err != nil {
		t.tried = nil // a file that comes back unchanged is read too, which ends the trouble
		return err
	}
	if isSame(before, t.tried) {
		return nil
	}
	t.tried = before
	fresh, err := load(t.config, t.component.Limits)
	if err != nil {
		return fmt.Errorf("%s: %w", t.config.Path, err)
	}
	old := t.current.Load()
	after, _ := os.Stat(t.config.Path) // after an error it is nil, which is not the same
	if old != nil && !isSame(before, after) {
		return nil // the file is being written, and the next refresh will find it changed
	}
	if old != nil && old.count > 0 && fresh.isBlank {
		return fmt.Errorf("%s is empty", t.config.Path)
	}
	t.current.Store(fresh)
	t.component.Recovered()
	if fresh.database != nil {
		t.component.Log.Info("loaded", "database", fresh.database.Version())
		return nil
	}
	t.component.Log.Info("loaded", "rows", fresh.count, "repeated_keys", fresh.repeats)
	return nil
}

func (t *Table) search(c *value.Context, database Database, key value.Value) value.Value {
	address, isAddress := ip.Address(c, key)
	if !isAddress {
		return value.Null()
	}
	row, err := database.Row(c, address)
	if err != nil {
		t.component.Counter("failed_lookups").Add(1)
		t.component.Trouble(fmt.Errorf("%s: lookup gives null: %w", t.config.Path, err))
	}
	return value.JSON(row)
}

// Lookup is the function lookup.
func Lookup(c *value.Context, t *Table, key value.Value) value.Value {
	current := t.current.Load()
	if current.database != nil {
		return t.search(c, current.database, key)
	}
	if key.Kind() == value.KindNumber && current.exact != nil {
		return value.JSON(current.forNumber(c, key))
	}
	text, ok := c.Label(key)
	if !ok {
		return value.Null()
	}
	if current.exact != nil {
		return value.JSON(current.exact[strings.TrimSpace(text)])
	}
	address, _ := ip.Address(c, key) // text that is no address gives the zero address, which is in no network
	row, _ := current.networks.Lookup(address)
	return value.JSON(row)
}
