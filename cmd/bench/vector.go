package main

import (
	"encoding/json"
	"maps"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// The numbers of fields in runtime/source/vector/vector.proto.
const (
	vectorEvents     = 1
	vectorLog        = 1
	vectorEntries    = 1
	vectorEntryKey   = 1
	vectorEntryValue = 2
	vectorItems      = 1
	vectorBytes      = 1
	vectorInteger    = 4
	vectorBoolean    = 6
	vectorMap        = 7
	vectorArray      = 8
)

// vectorRequest gives a gRPC frame with a PushEventsRequest.
func vectorRequest(lines []string) []byte {
	var request []byte
	for _, line := range lines {
		var record map[string]any
		_ = json.Unmarshal([]byte(line), &record) // generated lines are valid
		wrapper := embedded(nil, vectorLog, vectorFields(record))
		request = embedded(request, vectorEvents, wrapper)
	}
	return grpcFrame(request)
}

func vectorFields(record map[string]any) (fields []byte) {
	for _, key := range slices.Sorted(maps.Keys(record)) {
		entry := embedded(nil, vectorEntryKey, []byte(key))
		entry = embedded(entry, vectorEntryValue, vectorValue(record[key]))
		fields = embedded(fields, vectorEntries, entry)
	}
	return fields
}

// vectorValue encodes a value that encoding/json has decoded.
func vectorValue(decoded any) []byte {
	switch v := decoded.(type) {
	case string:
		return embedded(nil, vectorBytes, []byte(v))
	case float64: // generated numbers are whole
		tag := protowire.AppendTag(nil, vectorInteger, protowire.VarintType)
		return protowire.AppendVarint(tag, uint64(v))
	case bool:
		tag := protowire.AppendTag(nil, vectorBoolean, protowire.VarintType)
		return protowire.AppendVarint(tag, protowire.EncodeBool(v))
	case map[string]any:
		return embedded(nil, vectorMap, vectorFields(v))
	case []any:
		var items []byte
		for _, item := range v {
			items = embedded(items, vectorItems, vectorValue(item))
		}
		return embedded(nil, vectorArray, items)
	}
	return nil
}
