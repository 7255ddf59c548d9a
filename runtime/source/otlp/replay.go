package otlp

import (
	"strings"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/lex"
)

// Unwrap implements driver.Unwrapping, for the dead letter of a malformed record.
func (*Source) Unwrap(in driver.Intake, limits driver.Limits, origin event.Origin, request string) []driver.Message {
	isJSON := strings.HasPrefix(request, "{") // a request in protobuf starts with the tag 0x0a
	logs := newExport(request, isJSON)
	denial := inspect(logs, limits.RequestSize)
	if denial != nil {
		return nil
	}
	var messages []driver.Message
	parts := splitter{
		intake: in, depth: limits.Depth, origin: origin, peer: peerOf(origin),
		submit: func(some []driver.Message) { messages = append(messages, some...) },
	}
	parts.split(logs, len(request))
	return messages
}

// peerOf gives the sender's address from an Origin's Meta, or "".
func peerOf(origin event.Origin) string {
	peer := string(origin.Meta.Field("peer").AppendJSON(nil))
	if !strings.HasPrefix(peer, `"`) {
		return ""
	}
	return lex.KeyText(peer)
}
