package loki

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/sink/internal/post"
)

// connection is one goroutine's side of the sink.
type connection struct {
	sink *Sink
	// batcher supplies the limits of a request, and accepts or rejects items. Its Write is not used, since Loki needs
	// the entries sorted and grouped by stream.
	batcher post.Batcher
	// text has the entries of the write in progress, body its latest request, and key the result of streamKey.
	text, body, key []byte
}

// When Loki refuses a request, it keeps the good entries, and its reply must tell which those are. But the reply names
// only one stream that is too far behind, and then says nothing of entries that are too old. So entries that are old
// enough for either error are sent in separate requests, one stream at a time. The ages follow Loki's defaults.
const (
	// behindAge is the age from which an entry may be too far behind. Loki allows an hour behind the newest entry of a
	// stream, and that entry may be 10 minutes in the future.
	behindAge = 45 * time.Minute
	// oldAge is reject_old_samples_max_age.
	oldAge = 7 * 24 * time.Hour
)

func (c *connection) write(ctx context.Context, events []event.Event) error {
	defer func() {
		c.text = driver.Reuse(c.text)
		c.body = driver.Reuse(c.body)
	}()
	now := time.Now()
	for _, entries := range arrange(c.encode(events, now), now) {
		for len(entries) > 0 {
			count := c.fitting(entries)
			err := c.send(ctx, entries[:count])
			if err != nil {
				return err
			}
			c.batcher.Output.Answered()
			entries = entries[count:]
		}
	}
	return nil
}

// arrange gives the runs of entries that may share a request. Each stream's oldest go first, or its newer ones would
// put them too far behind.
func arrange(streams []*stream, now time.Time) (runs [][]entry) {
	recent := map[string][]entry{}
	for _, s := range streams {
		slices.SortStableFunc(s.entries, func(a, b entry) int { return cmp.Compare(a.time, b.time) })
		old, rest := cutAt(s.entries, now.Add(-oldAge))
		behind, rest := cutAt(rest, now.Add(-behindAge))
		runs = append(runs, old, behind)
		recent[s.tenant] = append(recent[s.tenant], rest...)
	}
	return slices.AppendSeq(runs, maps.Values(recent))
}

// cutAt splits sorted entries into those before a time, and the rest.
func cutAt(entries []entry, t time.Time) (before, rest []entry) {
	i, _ := slices.BinarySearchFunc(entries, t.UnixNano(), func(e entry, target int64) int { return cmp.Compare(e.time, target) })
	return entries[:i], entries[i:]
}

// fitting gives how many entries to put into one request.
func (c *connection) fitting(entries []entry) int {
	const streamRoom = len(`,{"stream":,"values":[]}`)
	size := 0
	for i, each := range entries {
		more := len(each.Text) + 1
		if i == 0 || entries[i-1].stream != each.stream {
			more += len(each.stream.labels) + streamRoom
		}
		if i > 0 && (size+more > c.batcher.MaxBytes || i == c.batcher.MaxItems) {
			return i
		}
		size += more
	}
	return len(entries)
}

func (c *connection) send(ctx context.Context, entries []entry) error {
	header := post.NewHeader()
	tenant := entries[0].stream.tenant
	if tenant != "" {
		header.Set("X-Scope-OrgID", tenant)
	}
	c.body = appendPush(c.body[:0], entries)
	request := post.Request{Address: c.sink.pushURL, Header: header, Body: c.body, Auth: c.sink.config.Auth}
	reply, err := c.sink.Post(ctx, request)
	if err != nil {
		return err
	}
	// Loki discards what it gets while ingestion is blocked, and by default says so with status 260.
	if reply.IsSuccess() && (len(reply.Body) > 0 || reply.Status > http.StatusNoContent) {
		return fmt.Errorf("HTTP %d, which is not how Loki accepts entries: check that ingestion is not blocked, the URL, and any proxy on the way", reply.Status)
	}
	items := make([]post.Item, len(entries))
	for i, each := range entries {
		items[i] = each.Item
	}
	if reply.Status != http.StatusBadRequest || reply.IsCut() {
		return c.batcher.Outcome(items, reply)
	}
	complaint := complaintOf(reply.Body)
	if advice := complaint.misconfiguration(); advice != "" {
		return errors.New("HTTP 400 Bad Request: " + advice)
	}
	reasons := complaint.reasons(entries)
	if reasons == nil {
		const unexplained = driver.Refusal("refused with HTTP 400 Bad Request: if all entries are, check the URL's path, and tenant")
		return cmp.Or[error](reply.Misconfiguration(items), unexplained)
	}
	for i, reason := range reasons {
		if reason == "" {
			c.batcher.Accept(items[i : i+1])
		} else {
			c.batcher.Reject(items[i], reason)
		}
	}
	return nil
}
