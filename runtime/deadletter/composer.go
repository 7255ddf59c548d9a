// Package deadletter writes dead letters, and queues them so that they hold up only their own input.
package deadletter

import (
	"cmp"
	"encoding/base64"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/pipec-dev/pipec/runtime/ack"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/batch"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/scrub"
	"github.com/pipec-dev/pipec/runtime/telemetry"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Letter is a record that has failed.
type Letter struct {
	Component *telemetry.Component
	Origin    *event.Origin
	Line      int64
	scrub.Record
	// Reason must not quote the record's values.
	Reason string
	// Detail, if not empty, is the Reason with the record's values filled in. It is shown only beside the record.
	Detail string
	Way    Way

	// meta is the Origin's as JSON, or empty if it has no fields.
	meta string
	// A withheld letter is written twice. omitsRecord marks the one for the sink, which has no record. isCopy marks the
	// one for the state folder's file, which is not counted again.
	isCopy, omitsRecord bool
}

// envelopeSize is about what a letter's keys and time take.
const envelopeSize = 120

// longestDetail is the size at which a Detail is cut.
const longestDetail = 1024

// shownReason gives what the letter itself says.
func (l *Letter) shownReason() string {
	if l.omitsRecord || l.Detail == "" {
		return l.Reason
	}
	return l.Detail
}

// overhead is about how many bytes the letter takes besides its record.
func (l *Letter) overhead() int {
	return envelopeSize + len(l.Component.Name) + len(l.shownReason()) + len(l.Origin.Source) + len(l.Origin.Place) + len(l.Tag) + len(l.meta) + l.Way.size()
}

// Composer collects one worker's letters for one batch at a time.
type Composer struct {
	queue     *Queue
	workspace *event.Workspace
	batch     *batch.Batch
	// bundles has the records that will share letters, in the order of each bundle's first record. bundled is their
	// size in bytes. Records are bundled only in a flood: see Queue.affords.
	bundles []*bundle
	byKind  map[kind]*bundle
	bundled int
}

// kind is what all records of one bundle have in common. They have the same number of lines, so that a replay can split
// the bundle's text into records again.
type kind struct {
	component             *telemetry.Component
	source, place, reason string
	tag, meta             string
	isDecoded, isCopy     bool
	lineEnds              int
	way                   Way
}

// bundle is records that share one letter.
type bundle struct {
	first   Letter
	records []byte
	count   int
}

// NewComposer adds a sender to the queue, which must Close it.
func (q *Queue) NewComposer(workspace *event.Workspace) *Composer {
	q.Attach()
	return &Composer{queue: q, workspace: workspace, byKind: map[kind]*bundle{}}
}

// Close says that no letter follows.
func (c *Composer) Close() { c.queue.Detach() }

// Add takes a letter, and copies what it needs of it.
func (c *Composer) Add(letter Letter) {
	defer c.workspace.Release(c.workspace.Mark())
	letter.meta = c.describeMeta(&letter)
	letter.Way.IsCut = letter.Way.IsCut || len(letter.Text) > c.workspace.Limits.EventSize
	letter.Text = truncate(letter.Text, c.workspace.Limits.EventSize)
	letter.Detail = truncate(letter.Detail, longestDetail)
	if letter.HasRedactions() {
		letter.Detail = "" // it may quote a secret without the context that the patterns need to find it
	}
	standsAlone := c.queue.affords(letter.overhead() - len(letter.Text))
	if standsAlone {
		c.write(letter, 1)
	} else {
		c.addToBundle(letter)
	}
}

// Count counts a letter without writing it, since the file already has it.
func (c *Composer) Count(letter Letter) {
	defer c.workspace.Release(c.workspace.Mark())
	c.report(letter, c.describeOrigin(letter), 1, time.Now())
}

// AddWithoutRecord is Add for a letter that only says that its record is withheld. The queue must not bundle.
func (c *Composer) AddWithoutRecord(letter Letter) {
	letter.omitsRecord = true
	c.Add(letter)
}

// AddCopy is Add for a letter that another queue has counted.
func (c *Composer) AddCopy(letter Letter) {
	letter.isCopy = true
	c.Add(letter)
}

// describeMeta gives the letter's $meta as scrubbed JSON, or "" if it shows none.
func (c *Composer) describeMeta(letter *Letter) string {
	// What the steps hide may have come from $meta, so that is withheld with the record.
	if letter.Origin.Meta.Kind() != value.KindRecord || letter.omitsRecord {
		return ""
	}
	meta := c.workspace.Encode(letter.Origin.Meta)
	if !c.queue.IsLocal {
		meta = letter.SentMeta(c.workspace, meta)
	}
	if meta == "{}" {
		return ""
	}
	return letter.Meta(c.workspace, meta)
}

func (c *Composer) addToBundle(letter Letter) {
	letter.Way.Entry = 0 // it would fit only the first record
	key := kind{
		component: letter.Component, source: letter.Origin.Source, place: letter.Origin.Place, reason: letter.Reason,
		tag: letter.Tag, meta: letter.meta, isDecoded: letter.IsDecoded, isCopy: letter.isCopy,
		lineEnds: strings.Count(letter.Text, "\n"), way: letter.Way,
	}
	b := c.byKind[key]
	if b == nil {
		key.reason = strings.Clone(letter.Reason)
		key.tag = strings.Clone(letter.Tag)
		key.meta = strings.Clone(letter.meta)
		key.way = letter.Way.clone()
		b = &bundle{first: letter}
		b.first.Way = key.way
		b.first.Reason = key.reason
		b.first.Detail = "" // it would fit only the first record
		b.first.Tag = key.tag
		b.first.meta = key.meta
		c.byKind[key] = b
		c.bundles = append(c.bundles, b)
		c.bundled += letter.overhead()
	} else {
		b.records = append(b.records, '\n')
	}
	b.records = append(b.records, letter.Text...)
	b.count++
	c.bundled += len(letter.Text) + 1
}

// IsFull reports whether it is time to Send.
func (c *Composer) IsFull() bool {
	return c.bundled >= batch.MaxSize || c.batch != nil && c.batch.Size() >= batch.MaxSize
}

// Send queues the letters so far, with a new branch of an Ack. input is the lineage of what they were made from.
func (c *Composer) Send(owed *ack.Ack, input batch.Lineage) {
	for _, b := range c.bundles {
		b.first.Text = lex.View(b.records)
		c.write(b.first, b.count)
	}
	c.bundles = nil
	c.bundled = 0
	clear(c.byKind)
	if c.batch == nil {
		return
	}
	letters := c.batch
	c.batch = nil
	letters.Ack = owed.Retain()
	letters.Spooled = input.Spooled
	letters.IsOnlyCopy = input.IsOnlyCopy
	letters.Seal()
	c.queue.push(letters)
}

// write adds a letter that holds count records to the batch.
func (c *Composer) write(letter Letter, count int) {
	w := c.workspace
	defer w.Release(w.Mark())
	now := time.Now()
	origin := c.describeOrigin(letter)
	if !letter.isCopy {
		c.report(letter, origin, count, now)
	}
	record := w.NewRecord().
		Put("time", value.String(now.UTC().Format(time.RFC3339Nano))).
		Put("component", value.String(letter.Component.Name)).
		Put("reason", value.String(letter.shownReason())).
		Put("origin", origin)
	if letter.Tag != "" {
		record.Put("source_type", value.JSON(letter.Tag))
	}
	if letter.meta != "" {
		record.Put("meta", value.JSON(letter.meta))
	}
	if letter.IsDecoded && !letter.omitsRecord {
		record.Put("decoded", value.Bool(true))
	}
	if count > 1 {
		record.Put("count", value.Int(int64(count)))
	}
	switch {
	case letter.omitsRecord:
		record.Put("raw_withheld", value.Bool(true))
	case isText(letter.Text):
		record.Put("raw", value.String(letter.Text))
	default:
		record.Put("raw_base64", value.String(base64.StdEncoding.EncodeToString(lex.Bytes(letter.Text))))
	}
	if c.queue.IsLocal {
		record.Put("replay", value.JSON(letter.Way.json()))
	}
	e := event.Event{Origin: scrubbedOrigin(letter), Line: letter.Line, Type: event.DeadLetterType}
	w.Adopt(&e, w.Encode(record.Done()))
	if c.batch == nil {
		c.batch = batch.New(batch.Lineage{Account: c.queue.Account}, nil)
	}
	c.batch.Add(&e)
}

// scrubbedOrigin gives the letter's Origin with the $meta that the letter itself shows.
func scrubbedOrigin(letter Letter) *event.Origin {
	if !letter.Origin.Meta.Exists() {
		return letter.Origin
	}
	scrubbed := *letter.Origin
	scrubbed.Meta = value.JSON(cmp.Or(strings.Clone(letter.meta), "{}"))
	return &scrubbed
}

// report counts a letter's records, and logs the first of its component.
func (c *Composer) report(letter Letter, origin value.Value, count int, now time.Time) {
	c.queue.Reasons.Add(letter.Component.Name, letter.Reason, count, now)
	areFirst := letter.Component.Counter(telemetry.DeadLetters).Add(count)
	if areFirst {
		letter.Component.Log.Warn("first dead letter", "reason", letter.Reason, "origin", strings.Clone(c.workspace.Encode(origin)))
	}
}

func (c *Composer) describeOrigin(letter Letter) value.Value {
	origin := c.workspace.NewRecord().Put("source", value.String(letter.Origin.Source))
	for key, member := range lex.Members(letter.Origin.Place) {
		origin.Put(lex.KeyText(key), value.JSON(member))
	}
	if letter.Origin.HasOffset {
		origin.Put("offset", value.Int(letter.Origin.Offset))
	}
	if letter.Line > 0 {
		origin.Put("line", value.Int(letter.Line))
	}
	return origin.Done()
}

// isText reports whether a record is UTF-8, and would not more than double as a JSON string.
func isText(raw string) bool {
	// A short record may grow, since its envelope is larger anyway.
	const slack = envelopeSize
	const growthPerControl = len(`\u0000`) - 1
	controls := 0
	for i := range len(raw) {
		if raw[i] < ' ' && !lex.IsSpace(raw[i]) {
			controls++
		}
	}
	return controls*growthPerControl <= len(raw)+slack && utf8.ValidString(raw)
}

// truncate cuts text to a size, between characters.
func truncate(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for end := size; end > max(size-utf8.UTFMax, 0); end-- {
		if utf8.RuneStart(text[end]) {
			return text[:end]
		}
	}
	return text[:size]
}
