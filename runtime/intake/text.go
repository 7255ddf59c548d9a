package intake

import (
	"strings"
	"sync"
	"time"

	"github.com/pipec-dev/pipec/runtime/charset"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/routing"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

// encodingOf gives the encoding of an input on a route, or nil for UTF-8.
func (in *intake) encodingOf(route int) charset.Encoding {
	chosen := in.source.Encoding
	if route != routing.Undecided && in.router.Routes[route].Encoding != nil {
		chosen = in.router.Routes[route].Encoding
	}
	if charset.IsUTF8(chosen) {
		return nil
	}
	return chosen
}

// isSuspect reports whether the records of a text that is not plain ASCII must each be checked for NULs and invalid
// bytes. For JSON that is always so: checking each record is nearly free there (see isScannedAsItCame), and saves a
// pass over the whole text.
func isSuspect(text string, f format.Format) bool {
	_, isJSON := f.(format.Objects)
	return isJSON || !charset.IsText(text)
}

// textOf gives a message's payload in UTF-8, and notes whether its records must be checked.
func (d *decoding) textOf(m *driver.Message, chosen format.Format) string {
	d.isSuspect = false
	if m.Spans != nil || d.intake.source.Spooled {
		return m.Payload
	}
	encoding := d.intake.encodingOf(d.route)
	if encoding == nil {
		_, isASCII := charset.Survey(m.Payload)
		if isASCII || !isSuspect(m.Payload, chosen) {
			return m.Payload
		}
	}
	if declaresUTF8(m.Format, m.Payload) || declaresUTF8(chosen, m.Payload) {
		return m.Payload
	}
	d.isSuspect = true
	text, isDecoded := charset.Decode(encoding, m.Payload)
	if isDecoded {
		d.decodedBytes += len(text)
		d.replaced += charset.CountReplaced(text)
	}
	return text
}

func declaresUTF8(f format.Format, payload string) bool {
	declaring, canDeclare := f.(format.Declaring)
	return canDeclare && declaring.DeclaresUTF8(payload)
}

// isScannedAsItCame reports whether an event's JSON is the record's own memory. The scanner copies a record that it has
// to repair, so such a record is valid text.
func isScannedAsItCame(e *event.Event, raw string) bool {
	return len(e.JSON) == len(raw) && addressOf(e.JSON) == addressOf(raw)
}

// acceptSuspect is Accept for a record that may have NULs or invalid bytes.
func (d *decoding) acceptSuspect(raw string, line int64) {
	if !charset.IsText(raw) {
		if charset.HasNUL(raw) {
			d.Reject(raw, line, format.HasNUL)
			return
		}
		if d.intake.wrapsLines && !d.event.IsLine() {
			d.replaced += charset.CountReplaced(d.event.JSON) // joining mends a character that a runtime has cut
		} else {
			d.replaced += charset.CountInvalid(raw)
		}
	}
	// A route may read the record again in another format, and it must count once.
	d.isSuspect = false
	d.Accept(raw, line)
	d.isSuspect = true
}

// reportReplaced counts and logs the bytes that have become U+FFFD. It must run before d.origin changes.
func (d *decoding) reportReplaced() {
	if d.replaced == 0 {
		return
	}
	c := d.intake.component
	c.Counter(telemetry.ReplacedBytes).Add(d.replaced)
	d.replaced = 0
	isDue := d.intake.warnings.admit(d.origin.Place, time.Now())
	if !isDue {
		return
	}
	log := c.Log
	if d.origin.Place != "" {
		log = log.With("input", d.origin.Place)
	}
	log.Warn(`bytes that are not valid text became U+FFFD: set encoding to the input's own, such as "windows-1252"`)
}

// warnings keeps the log short: each of the first few inputs gets one warning, and others get one a minute among them.
type warnings struct {
	mu     sync.Mutex
	warned map[string]bool
	last   time.Time
}

const (
	firstWarnings = 10
	warningPeriod = time.Minute
	// rememberedInputs bounds the memory. After so many, an input may be warned of again.
	rememberedInputs = 1000
)

// admit reports whether an input gets a warning now.
func (w *warnings) admit(input string, now time.Time) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.warned[input] || len(w.warned) >= firstWarnings && now.Sub(w.last) < warningPeriod {
		return false
	}
	if w.warned == nil || len(w.warned) == rememberedInputs {
		w.warned = map[string]bool{}
	}
	w.warned[strings.Clone(input)] = true
	w.last = now
	return true
}
