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
	// AtOldSummary is that of a summary whose step has changed, so that nothing takes it.
	AtOldSummary Place = "old summary"
)

// Claim is what a transport has said a payload is.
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
	// Step tells which summarize, AtSummary.
	Step string `json:"step,omitempty"`
	// Entry is the same in the letters that one record has led to. It is 0 if that is not known.
	Entry uint64 `json:"entry,omitempty,string"`
	// IsCut says that the letter has only a part of the record.
	IsCut bool `json:"cut,omitempty"`
	// IsCounted says that a deduplicate has noted the record's key, and would take it for a repeat.
	IsCounted bool `json:"counted,omitempty"`
	// Lacks has the fields that scrubbing has removed, and HadMatches says that it has redacted something.
	Lacks      scrub.Outline `json:"lacks,omitempty"`
	HadMatches bool          `json:"redacted,omitempty"`
	// IsFinite says that the input was one that starts anew in each run.
	IsFinite bool `json:"finite,omitempty"`
	// MetaFields lists those that the spec read, between commas. The driver may have left out the others.
	MetaFields string `json:"meta_fields,omitempty"`
	// Arrived is when the record first failed, in a letter that a replay has written anew.
	Arrived time.Time `json:"arrived,omitzero"`

	// These are set AtSource. Header is the preamble of the record's format, and Label the sender's source type.
	Header string `json:"header,omitempty"`
	Claim  Claim  `json:"claim,omitempty"`
	Label  string `json:"label,omitempty"`

	// Payload is $raw, unless that is the record itself, or was left out because nothing read it.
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
