package otlp

import (
	"bytes"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/pipec-dev/pipec/runtime/internal/grpcwire"
	"github.com/pipec-dev/pipec/runtime/internal/otlpwire"
	"github.com/pipec-dev/pipec/runtime/internal/protofield"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/sink/internal/post"
)

// parts is an item's text, which has three whole fields: the resource of a ResourceLogs, and the scope and one
// record of a ScopeLogs.
type parts struct{ resource, scope, record string }

func partsOf(item post.Item) parts {
	var r protofield.Reader
	var f protofield.Field
	text := lex.View(item.Text)
	fromScope := r.Cut(text, &f)
	record := r.Cut(fromScope, &f)
	return parts{resource: text[:len(text)-len(fromScope)], scope: fromScope[:len(fromScope)-len(record)], record: record}
}

// joinRequest gives an ExportLogsServiceRequest in the memory of an empty buffer. Neighbours with the same resource and scope share them.
func joinRequest(buffer []byte, items []post.Item, isGRPC bool) []byte {
	const roomForLengths = 64
	size := roomForLengths
	for _, item := range items {
		size += len(item.Text)
	}
	body := slices.Grow(buffer, size)
	if isGRPC {
		body = body[:len(grpcwire.Prefix{})]
	}
	for len(items) > 0 {
		count, recordsSize := sharingRun(items)
		first := partsOf(items[0])
		scopeLogsSize := len(first.scope) + recordsSize
		resourceLogsSize := len(first.resource) + protowire.SizeTag(otlpwire.ResourceLogsScopeLogs) + protowire.SizeBytes(scopeLogsSize)
		body = protofield.AppendHead(body, otlpwire.RequestResourceLogs, resourceLogsSize)
		body = append(body, first.resource...)
		body = protofield.AppendHead(body, otlpwire.ResourceLogsScopeLogs, scopeLogsSize)
		body = append(body, first.scope...)
		for _, item := range items[:count] {
			body = append(body, item.Text[len(first.resource)+len(first.scope):]...)
		}
		items = items[count:]
	}
	if isGRPC {
		grpcwire.FillPrefix(body)
	}
	return body
}

// sharingRun counts the first items that have the same resource and scope, and the bytes of their records.
func sharingRun(items []post.Item) (count, recordsSize int) {
	first := partsOf(items[0])
	shared := items[0].Text[:len(first.resource)+len(first.scope)]
	for _, item := range items {
		if !bytes.HasPrefix(item.Text, shared) {
			break
		}
		count++
		recordsSize += len(item.Text) - len(shared)
	}
	return count, recordsSize
}
