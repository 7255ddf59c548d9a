// Package joining applies multiline to lines that come as separate messages, as those of syslog and UDP do.
package joining

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/format/multiline"
)

const (
	// unclaimed is how many bytes a Joiner may hold without counting them in the memory budget.
	unclaimed = 4 << 10
	// searchPeriod is the least time between two searches for records that are due.
	searchPeriod = 20 * time.Millisecond
)

// Joiner holds each message back until the next of its sender and process shows whether its record goes on. It serves
// one goroutine. It reads no clock: its times are the caller's.
type Joiner struct {
	reader driver.Choosing
	emit   func(driver.Message)
	open   map[key]*record
	// latest has the record of each peer's last message, while that is open.
	latest map[string]*record
	count  int64
	due    time.Time
	// held is the memory of the open records, and claimed the size of the claim.
	held, claimed int
	claim         *budget.Claim
}

type key struct {
	peer   string
	stream uint64
}

// New gives a Joiner that hands whole records to emit, or nil if the source has no multiline.
func New(in driver.Intake, reader driver.Reader, emit func(driver.Message)) *Joiner {
	choosing, canChoose := reader.(driver.Choosing)
	if !canChoose || !slices.ContainsFunc(choosing.Formats(), joins) {
		return nil
	}
	return &Joiner{reader: choosing, emit: emit, open: map[key]*record{}, latest: map[string]*record{}, claim: in.NewClaim(0, nil)}
}

func joins(f format.Format) bool {
	joined, isJoined := f.(multiline.Format)
	return isJoined && joined.Rule != nil
}

// Add takes a message, whose payload must never be overwritten.
func (j *Joiner) Add(peer string, message driver.Message, now time.Time) {
	w := j.reader.Workspace()
	defer w.Release(w.Mark())
	text := strings.TrimRight(message.Payload, "\r\n\x00")
	// A NUL makes a dead letter, which must not take other lines with it.
	if message.Fault != "" || strings.Contains(text, "\x00") {
		j.passOn(peer, message)
		return
	}
	previous := j.latest[peer]
	if previous != nil {
		part, isValid := j.split(previous.format, text)
		if isValid && part.IsBare {
			j.addBare(previous, message, part, now)
			return
		}
	}
	chosen := j.reader.FormatFor(message.Origin.Meta)
	if !joins(chosen) {
		j.passOn(peer, message)
		return
	}
	joined := chosen.(multiline.Format)
	part, isValid := j.split(joined, text)
	if !isValid || part.IsBare {
		j.passOn(peer, message)
		return
	}
	j.addPart(key{peer, part.Stream}, joined, message, part, now)
}

func (j *Joiner) split(f multiline.Format, text string) (part format.Part, isValid bool) {
	part.Line = text
	fault := f.Of.Split(j.reader.Workspace(), text, &part)
	return part, fault == ""
}

// passOn emits a message that cannot be joined. A message with a Fault also ends the peer's latest record, which is
// emitted first.
func (j *Joiner) passOn(peer string, message driver.Message) {
	previous := j.latest[peer]
	delete(j.latest, peer)
	if previous != nil && message.Fault != "" {
		j.close(previous)
	}
	j.emit(message)
}

// addBare takes a line without a header. It can only continue the message before it.
func (j *Joiner) addBare(previous *record, message driver.Message, part format.Part, now time.Time) {
	isJoined := j.extend(previous, part, now)
	if !isJoined {
		j.close(previous)
		j.emit(message)
	}
}

func (j *Joiner) addPart(k key, f multiline.Format, message driver.Message, part format.Part, now time.Time) {
	earlier := j.open[k]
	if earlier != nil && earlier.format == f {
		isJoined := j.extend(earlier, part, now)
		if isJoined {
			return
		}
	}
	if earlier != nil {
		j.close(earlier)
	}
	j.count++
	r := newRecord(k, j.count, f, message, part)
	j.open[k] = r
	j.held += r.memory()
	j.keep(r, now)
}

// extend adds a part to a record, if it continues that and fits.
func (j *Joiner) extend(r *record, part format.Part, now time.Time) (isJoined bool) {
	before := r.memory()
	isJoined = r.take(part, multiline.LargestRecord(j.reader.Workspace().Limits))
	if isJoined {
		j.held += r.memory() - before
		j.keep(r, now)
	}
	return isJoined
}

// keep lets a record wait for its next line. If memory is short, all records are emitted as they are, since waiting for
// memory could hold up the very lines that would end them.
func (j *Joiner) keep(r *record, now time.Time) {
	j.latest[r.key.peer] = r
	r.due = now.Add(r.format.Timeout)
	if j.due.IsZero() || r.due.Before(j.due) {
		j.due = r.due
	}
	hasMemory := j.claimHeld()
	if !hasMemory {
		j.Flush()
	}
}

// claimHeld makes the claim fit what is held, with some room to grow.
func (j *Joiner) claimHeld() (isClaimed bool) {
	if j.held < j.claimed/4 {
		j.claim.Release()
		j.claimed = 0
	}
	if j.held <= max(j.claimed, unclaimed) {
		return true
	}
	wanted := j.held + j.held/4
	isClaimed = j.claim.GrowIfSpare(wanted)
	if isClaimed {
		j.claimed = wanted
	}
	return isClaimed
}

func (j *Joiner) close(r *record) {
	delete(j.open, r.key)
	if j.latest[r.key.peer] == r {
		delete(j.latest, r.key.peer)
	}
	j.held -= r.memory()
	j.emit(r.message())
}

// Due gives the time at which Expire should be called, or zero if nothing is held.
func (j *Joiner) Due() time.Time { return j.due }

// Expire emits the records that have waited for their timeout.
func (j *Joiner) Expire(now time.Time) {
	if j.due.IsZero() || now.Before(j.due) {
		return
	}
	j.due = time.Time{}
	var expired []*record
	for _, r := range j.open {
		if !now.Before(r.due) {
			expired = append(expired, r)
		} else if j.due.IsZero() || r.due.Before(j.due) {
			j.due = r.due
		}
	}
	if !j.due.IsZero() && j.due.Sub(now) < searchPeriod {
		j.due = now.Add(searchPeriod)
	}
	j.closeAll(expired)
}

// Flush emits every record, and leaves no memory claimed.
func (j *Joiner) Flush() {
	j.due = time.Time{}
	j.closeAll(slices.Collect(maps.Values(j.open)))
}

// closeAll emits records in the order of their first lines.
func (j *Joiner) closeAll(records []*record) {
	slices.SortFunc(records, func(a, b *record) int { return cmp.Compare(a.number, b.number) })
	for _, r := range records {
		j.close(r)
	}
	hasMemory := j.claimHeld()
	if !hasMemory {
		j.Flush()
	}
}
