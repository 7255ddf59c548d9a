// Package mmdb reads MaxMind DB files, such as GeoLite2's. Only a program with such a table links it.
package mmdb

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"sync/atomic"
	"time"

	"github.com/oschwald/maxminddb-golang/v2"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/table"
	"github.com/pipec-dev/pipec/runtime/value"
)

const (
	// cacheBits sizes the cache of rows. A city's row has about 2 KiB, so the cache grows to about 16 MiB.
	cacheBits = 13
	// largestCached keeps a file with huge rows from filling the memory with them.
	largestCached = 8 << 10
)

// errDamaged stands for the library's errors in a lookup, which may quote the address.
var errDamaged = errors.New("a record is damaged, or is beyond limits.event_size or limits.depth")

type database struct {
	reader *maxminddb.Reader
	// cache has recent rows. Many networks share a row, so its place goes by the row's offset in the file.
	cache [1 << cacheBits]atomic.Pointer[cachedRow]
}

type cachedRow struct {
	offset uintptr
	json   string
}

// Open takes a whole file. That is held in memory and not mapped, since a mapped file that is overwritten would crash
// the program.
func Open(content []byte) (table.Database, error) {
	reader, err := maxminddb.OpenBytes(content)
	if err != nil {
		return nil, fmt.Errorf("it is no whole MaxMind DB file, and any other table needs a key: %w", err)
	}
	return &database{reader: reader}, nil
}

// Version implements table.Database.
func (d *database) Version() string {
	return d.reader.Metadata.DatabaseType + " " + d.reader.Metadata.BuildTime().UTC().Format(time.DateOnly)
}

// Row implements table.Database.
func (d *database) Row(c *value.Context, address netip.Addr) (string, error) {
	if address.Is6() && d.reader.Metadata.IPVersion == 4 {
		return "", nil
	}
	result := d.reader.Lookup(address)
	if result.Err() != nil {
		return "", errDamaged
	}
	if !result.Found() {
		return "", nil
	}
	const golden = 0x9e3779b97f4a7c15 // 2^64 divided by the golden ratio, the usual factor for hashing
	place := &d.cache[uint64(result.Offset())*golden>>(64-cacheBits)]
	cached := place.Load()
	if cached != nil && cached.offset == result.Offset() {
		return cached.json, nil
	}
	json, err := decode(c, result)
	if err == nil && len(json) <= largestCached {
		place.Store(&cachedRow{result.Offset(), strings.Clone(json)})
	}
	return json, err
}

// decode gives a record as JSON, in one of the context's buffers.
func decode(c *value.Context, result maxminddb.Result) (string, error) {
	buffer := c.Buffer()
	w := writer{json: *buffer, limits: c.Limits}
	err := result.Decode(&w)
	*buffer = w.json
	if err != nil {
		return "", errDamaged
	}
	// The format does not forbid a repeated key, which this removes.
	row, err := c.Parse(lex.View(w.json))
	if err != nil {
		return "", errDamaged
	}
	if row.Kind() != value.KindRecord {
		row = c.NewRecord().Put("value", row).Done()
	}
	return c.Encode(row), nil
}
