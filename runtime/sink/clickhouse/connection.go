package clickhouse

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/packing"
	"github.com/pipec-dev/pipec/runtime/retry"
	"github.com/pipec-dev/pipec/runtime/sink/internal/post"
)

const (
	// A request is at most one of the server's blocks, which it inserts as a whole or not at all.
	largestInsert = 64 << 20
	mostRows      = 500_000

	// Each insert makes a part that the server has to merge. So after an insert of less than smallInsert bytes of
	// events, the next waits until smallInsertPause has passed, and events gather meanwhile.
	smallInsert      = 256 << 10
	smallInsertPause = 200 * time.Millisecond
	// searchTime is how long there are no such pauses after a refusal, while the core looks for the bad row.
	searchTime = 2 * time.Second
)

const (
	tokenSetting    = "insert_deduplication_token"
	defaultsSetting = "input_format_defaults_for_omitted_fields"
)

// wantedSettings override a user's profile where that could lose or change a row. A server gets those that it knows.
var wantedSettings = map[string]string{
	tokenSetting:                                           "",
	"insert_deduplicate":                                   "1",
	"async_insert":                                         "0",
	"insert_distributed_sync":                              "1",
	"date_time_input_format":                               "best_effort",
	"precise_float_parsing":                                "1",
	"input_format_allow_errors_num":                        "0",
	"input_format_allow_errors_ratio":                      "0",
	"input_format_skip_unknown_fields":                     "0",
	defaultsSetting:                                        "1",
	"input_format_json_named_tuples_as_objects":            "1",
	"input_format_json_ignore_unknown_keys_in_named_tuple": "0",
	"input_format_json_defaults_for_missing_elements_in_named_tuple": "1",
}

type connection struct {
	post.Batcher
	sink   *Sink
	packer *packing.Packer
	rows   rowWriter
	// description is the answer that rows.table was made from.
	description [][]string
	// settings is nil until the server has said which it knows.
	settings url.Values
	// nonce is a part of the deduplication token, and changes with each insert that will not be repeated.
	nonce string
	// notBefore is the earliest time for the next insert.
	notBefore   time.Time
	lastRefusal time.Time
}

func newConnection(s *Sink, w *driver.Output) *connection {
	c := &connection{sink: s, packer: packing.Choose("gzip", "").NewPacker(), nonce: rand.Text()}
	c.Batcher = post.Batcher{Output: w, MaxBytes: largestInsert, MaxItems: mostRows, Encode: c.encode, Send: c.insert}
	c.rows.context = &w.Context
	c.rows.hasZones = s.config.Zone != nil
	return c
}

func (c *connection) write(ctx context.Context, events []event.Event) error {
	err := c.prepare(ctx)
	if err == nil {
		err = c.Write(ctx, events)
	}
	if driver.IsRefusal(err) {
		c.lastRefusal = time.Now()
	} else if err != nil {
		c.settings = nil // the server may come back in another version
	}
	return err
}

// prepare waits for the insert's turn, and learns what the server and the table are like now.
func (c *connection) prepare(ctx context.Context) error {
	err := retry.Sleep(ctx, time.Until(c.notBefore))
	if err != nil {
		return err
	}
	if c.settings == nil {
		c.settings, err = c.chooseSettings(ctx)
		if err != nil {
			return err
		}
		c.rows.ignoresDefaults = !c.settings.Has(defaultsSetting)
	}
	description, err := c.ask(ctx, "DESCRIBE TABLE "+c.sink.tableName)
	if err != nil || c.rows.table != nil && slices.EqualFunc(description, c.description, slices.Equal) {
		return err
	}
	described, err := newTable(description)
	if err != nil {
		return err
	}
	c.description = description
	c.rows.table = described
	return nil
}

func (c *connection) chooseSettings(ctx context.Context) (url.Values, error) {
	known, err := c.ask(ctx, "SELECT name FROM system.settings")
	if err != nil {
		return nil, err
	}
	settings := url.Values{}
	for _, name := range slices.Concat(known...) {
		wanted, isWanted := wantedSettings[name]
		if isWanted {
			settings.Set(name, wanted)
		}
	}
	if !settings.Has(tokenSetting) {
		// Such a server goes by a block's content, and would drop a batch that only looks like an earlier one.
		settings.Set("insert_deduplicate", "0")
	}
	return settings, nil
}

// ask gives the rows of a query whose columns are all text.
func (c *connection) ask(ctx context.Context, query string) ([][]string, error) {
	reply, err := c.sink.execute(ctx, query+" FORMAT JSONCompact", nil, nil)
	if err != nil {
		return nil, err
	}
	c.Output.Answered()
	return rowsOf(reply)
}

func (c *connection) encode(dst []byte, e *event.Event) ([]byte, post.Label) {
	if c.sink.config.Zone != nil {
		c.rows.zone = c.sink.config.Zone.Eval(c.rows.context, e)
	}
	withRow, problem := c.rows.appendRow(dst, e.JSON)
	if problem != "" {
		c.Output.Reject(e, problem)
		return dst, post.Label{}
	}
	return withRow, post.Label{}
}

func (c *connection) insert(ctx context.Context, _ string, items []post.Item) error {
	began := time.Now()
	frame, err := c.packer.Frame(post.Join("", items, "", ""))
	if err != nil {
		return err
	}
	settings := maps.Clone(c.settings)
	if settings.Has(tokenSetting) {
		settings.Set(tokenSetting, c.token(items))
	}
	reply, err := c.sink.execute(ctx, "INSERT INTO "+c.sink.tableName+" FORMAT JSONEachRow", settings, frame)
	if err != nil {
		return err
	}
	err = insertFailure(reply, items, c.rows.table.columns)
	failure, isInView := errors.AsType[viewFailure](err)
	if isInView {
		err = c.settleViewFailure(ctx, failure, items)
	} else if err == nil {
		err = c.Outcome(items, reply)
	}
	if err != nil {
		return err
	}
	c.nonce = rand.Text()
	if isSmall(items) && time.Since(c.lastRefusal) > searchTime {
		c.notBefore = began.Add(smallInsertPause)
	}
	return nil
}

// token gives the insert_deduplication_token. A retry has the same events in the same order, and so the same token.
// Other events have another hash, and a later batch with identical events has another nonce.
func (c *connection) token(items []post.Item) string {
	hash := xxh3.New()
	for _, item := range items {
		_, _ = hash.WriteString(item.Event.JSON) // it never fails
	}
	return fmt.Sprintf("%s-%x", c.nonce, hash.Sum128().Bytes())
}

func isSmall(items []post.Item) bool {
	size := 0
	for _, item := range items {
		size += len(item.Event.JSON)
	}
	return size < smallInsert
}
