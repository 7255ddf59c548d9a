package elasticsearch

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// fate is what the cluster's answer means for one document.
type fate int

const (
	stored fate = iota
	// conflicting is for a document whose ID is taken.
	conflicting
	// misfit is for a document that the index's mapping refuses, which is the event's own fault.
	misfit
	// badDocument is for any other refusal of a document. The cluster may be to blame, if it stores nothing.
	badDocument
	// badIndex is for an index that is missing or forbidden. Where a template gives it, the event may be to blame.
	badIndex
	// unwritableIndex is for an index or alias that exists, but takes nothing until an operator acts.
	unwritableIndex
	// badDestination is for whatever time or an operator will cure.
	badDestination
)

// result is the fate of one document. Its reason has none of the cluster's own words, which quote values.
type result struct {
	fate   fate
	reason string
}

// answer is an element of a reply's items, within its action.
type answer struct {
	Status int
	Error  struct {
		Type, Reason string
		CausedBy     struct{ Reason string } `json:"caused_by"`
		// Header has a processor_type if an ingest pipeline has failed on the document.
		Header map[string]json.RawMessage
	}
}

var errNotBulk = errors.New("the reply is not that of the bulk API: check the URL, and any proxy on the way")

// readResults gives a result for each of count documents, or nil if all are stored. It holds one item of the reply
// at a time, since each may quote its document.
func readResults(body io.Reader, count int) (results []result, err error) {
	decoder := json.NewDecoder(body)
	opening, err := decoder.Token()
	if err != nil || opening != json.Delim('{') {
		return nil, errNotBulk
	}
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return nil, errNotBulk
		}
		if key == "items" {
			return readItems(decoder, count)
		}
		var member json.RawMessage
		err = decoder.Decode(&member)
		if err != nil {
			return nil, errNotBulk
		}
		if key == "errors" && string(member) == "false" {
			return nil, nil
		}
	}
	return nil, errNotBulk
}

func readItems(decoder *json.Decoder, count int) (results []result, err error) {
	opening, err := decoder.Token()
	if err != nil || opening != json.Delim('[') {
		return nil, errNotBulk
	}
	for decoder.More() && len(results) <= count {
		var item struct{ Create, Index answer }
		err = decoder.Decode(&item)
		if err != nil {
			return nil, errNotBulk
		}
		// A document that an ingest pipeline drops is reported under the action index.
		if item.Create.Status == 0 {
			item.Create = item.Index
		}
		results = append(results, item.Create.result())
	}
	if len(results) != count {
		return nil, errNotBulk
	}
	return results, nil
}

var (
	errorType     = regexp.MustCompile(`^[a-z_]{1,80}$`)
	mappingErrors = []string{"mapper_parsing_exception", "document_parsing_exception", "strict_dynamic_mapping_exception", "mapper_exception"}
	// mappedField finds the name of a field that the mapping has. It reads only the start of a reason, since values
	// come later. Elasticsearch 8 puts a line and a column first.
	mappedField = regexp.MustCompile(`^(?:\[\d+:\d+\] )?(?:failed to parse field|object mapping for|mapper) \[([\w.@-]{1,200})\] (?:of type|tried to|cannot be)`)
	// mappingComplaint matches the mapping errors whose type is the general illegal_argument_exception.
	mappingComplaint = regexp.MustCompile(`^(?:mapper \[|can't merge a non object mapping|Limit of mapping depth|Document contains at least one immense term)`)
)

func (a answer) result() result {
	if a.Status/100 == 2 {
		return result{fate: stored}
	}
	reason := fmt.Sprint("status ", a.Status)
	if errorType.MatchString(a.Error.Type) {
		reason = a.Error.Type + " (" + reason + ")"
	}
	fate, advice := a.judge()
	return result{fate, reason + ": " + advice}
}

// judge gives a refused document's fate. It looks at the error's type and reason before the status, since the cluster
// also gives a 400 for faults of its own, and a 500 for a document that an ingest pipeline fails on.
func (a answer) judge() (_ fate, advice string) {
	kind, reason := a.Error.Type, a.Error.Reason
	switch {
	case kind == "cluster_block_exception":
		return unwritableIndex, "the index is blocked or read-only, so check the cluster's disk space and index.blocks"
	case kind == "index_closed_exception":
		return unwritableIndex, "open the index"
	case kind == "validation_exception":
		return badDestination, "the index cannot be created, so check cluster.max_shards_per_node"
	case strings.HasPrefix(reason, "pipeline with id ["):
		return badDestination, "create the ingest pipeline, or check pipeline"
	case strings.HasPrefix(reason, "no write index is defined"):
		return unwritableIndex, "give the alias a write index"
	case a.Status == http.StatusTooManyRequests:
		return badDestination, "check the cluster's load"
	case a.Error.Header["processor_type"] != nil || kind == "fail_processor_exception":
		return badDocument, "the ingest pipeline fails on the event"
	case a.Status == http.StatusConflict:
		return conflicting, "the index has a document with the same ID"
	case kind == "index_not_found_exception" || kind == "invalid_index_name_exception":
		return badIndex, "check index, and create it or allow that in action.auto_create_index"
	case a.Status == http.StatusForbidden:
		return badIndex, "check that the user may create documents in the index, and the index itself"
	case a.Status != http.StatusBadRequest && a.Status != http.StatusRequestEntityTooLarge:
		return badDestination, "check the cluster's health and its log"
	case strings.Contains(reason+a.Error.CausedBy.Reason, "timestamp field"):
		return misfit, "a data stream needs a time in the field @timestamp"
	case strings.Contains(reason+a.Error.CausedBy.Reason, "Limit of total fields"):
		return misfit, "the event's new fields would pass index.mapping.total_fields.limit"
	case mappedField.MatchString(reason):
		return misfit, "the field " + mappedField.FindStringSubmatch(reason)[1] + " does not fit the index's mapping"
	case slices.Contains(mappingErrors, kind) || mappingComplaint.MatchString(reason):
		return misfit, "the event does not fit the index's mapping"
	}
	return badDocument, "the event does not fit the index's mapping or settings"
}
