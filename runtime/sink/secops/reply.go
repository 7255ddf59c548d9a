package secops

import (
	"bytes"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/runtime/sink/internal/post"
)

// culprit is what a reply blames. Google says INVALID_ARGUMENT for all of them, so only its words tell them apart.
type culprit int

const (
	// nobody is for a reply that is no refusal, and unnamed for a refusal that does not say.
	nobody culprit = iota
	unnamed
	anEvent
	theLogType
	theInstance
)

func blame(reply post.Reply) culprit {
	if reply.Status != http.StatusBadRequest && reply.Status != http.StatusNotFound {
		return nobody
	}
	complaint := strings.ToLower(string(reply.Body))
	mentions := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(complaint, word) })
	}
	switch {
	case mentions("logs[", "log_entry_time", "logentrytime", "collection_time", "collectiontime"):
		return anEvent
	case mentions("log type", "log_type", "logtype "):
		return theLogType
	case reply.Status == http.StatusNotFound:
		return nobody
	// The spaces keep out the resource's path, which any complaint may have.
	case mentions("customer", " instance ", " project ", " region ", `"parent"`, "failed_precondition"):
		return theInstance
	}
	return unnamed
}

// isImported reports whether the body of a 2xx reply confirms an import: it is empty, or an object with no error in it.
func isImported(body []byte) bool {
	if len(bytes.TrimSpace(body)) == 0 {
		return true
	}
	var reply struct{ Error json.RawMessage }
	err := json.Unmarshal(body, &reply)
	return err == nil && reply.Error == nil
}
