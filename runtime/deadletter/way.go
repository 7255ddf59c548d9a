package deadletter

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/scrub"
)

// Place is a kind of place at which a record enters.
type Place string

// The places.
const (
	AtSource   Place = "source"
	AtPipeline Place = "pipeline"
	// AtSummary is behind a summarize.
	AtSummary Place = "summary"
	AtSink    Place = "sink"
	// AtOldSummary is for a saved summary whose summarize step has since changed. It cannot be replayed.
	AtOldSummary Place = "old summary"
)

// Claim is the format that a driver gave a message, as driver.Message.Format.
type Claim string

// The claims.
const (
	ClaimsText Claim = "text"
	// ClaimsOwn is the format of a driver's own messages.
	ClaimsOwn Claim = "own"
)

// Way is how a record entered, as far as a replay needs to know. It is the field "replay" of a letter in the
// state folder, and never goes to a sink.
type Way struct {
	At Place `json:"at"`
	// Step names the summarize step, if At is AtSummary.
	Step string `json:"step,omitempty"`
	// Entry identifies the record. The letters from its forks or unrolled elements share it. It is 0 if unknown.
	Entry uint64 `json:"entry,omitempty,string"`
	// IsCut says that the letter has only a part of the record.
	IsCut bool `json:"cut,omitempty"`
	// IsCounted says that a deduplicate has noted the record's key, and would take it for a repeat.
	IsCounted bool `json:"counted,omitempty"`
	// Lacks has the fields that scrubbing has removed, and HadMatches says that it has redacted something.
	Lacks      scrub.Outline `json:"lacks,omitempty"`
	HadMatches bool          `json:"redacted,omitempty"`
	// IsFinite says that the input was of a kind that does not resume after a restart, such as stdin.
	IsFinite bool `json:"finite,omitempty"`
	// MetaFields lists the fields of $meta that the spec read, between commas. The driver may have left out the others.
	MetaFields string `json:"meta_fields,omitempty"`
	// Arrived is when the record first failed, in a letter that a replay has written anew.
	Arrived time.Time `json:"arrived,omitzero"`

	// These are set if At is AtSource. Header is the format's preamble, such as the columns of a CSV file. Label is the
	// source type that the sender claimed.
	Header string `json:"header,omitempty"`
	Claim  Claim  `json:"claim,omitempty"`
	Label  string `json:"label,omitempty"`

	// Payload is the event's $raw. It is empty if $raw equals the record (PayloadIsRecord), or was left out because
	// nothing read it (LacksPayload).
	Payload         string `json:"payload,omitempty"`
	PayloadIsRecord bool   `json:"payload_is_record,omitempty"`
	LacksPayload    bool   `json:"lacks_payload,omitempty"`
}

// size is about how many bytes the way takes in a letter.
func (w *Way) size() int {
	const keys = 100
	return keys + len(w.Step) + len(w.MetaFields) + lex.QuotedSize(string(w.Lacks)) + lex.QuotedSize(w.Header) + len(w.Label) + lex.QuotedSize(w.Payload)
}

// clone gives a copy that refers to no batch.
func (w *Way) clone() Way {
	copied := *w
	copied.Header = strings.Clone(w.Header)
	copied.Label = strings.Clone(w.Label)
	copied.Payload = strings.Clone(w.Payload)
	copied.Lacks = scrub.Outline(strings.Clone(string(w.Lacks)))
	return copied
}

func (w *Way) json() string {
	encoded, _ := json.Marshal(w) // it has only texts, numbers, flags and a time of the clock
	return lex.View(encoded)
}
