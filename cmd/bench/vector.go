package main

import (
	"encoding/binary"
	"encoding/json"
	"maps"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// vectorRequest gives a gRPC frame with a PushEventsRequest, by the numbers in runtime/source/vector/vector.proto.
func vectorRequest(lines []string) []byte {
	var request []byte
	for _, line := range lines {
		var record map[string]any
		_ = json.Unmarshal([]byte(line), &record) // the lines are ours
		request = embedded(request, 1, embedded(nil, 1, vectorFields(record)))
	}
	return append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(request))), request...)
}

func embedded(dst []byte, number protowire.Number, content []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(dst, number, protowire.BytesType), content)
}

func vectorFields(record map[string]any) (fields []byte) {
	for _, key := range slices.Sorted(maps.Keys(record)) {
		fields = embedded(fields, 1, embedded(embedded(nil, 1, []byte(key)), 2, vectorValue(record[key])))
	}
	return fields
}

func vectorValue(decoded any) []byte {
	switch v := decoded.(type) {
	case string:
		return embedded(nil, 1, []byte(v))
	case float64: // all are whole
		return protowire.AppendVarint(protowire.AppendTag(nil, 4, protowire.VarintType), uint64(v))
	case bool:
		return protowire.AppendVarint(protowire.AppendTag(nil, 6, protowire.VarintType), protowire.EncodeBool(v))
	case map[string]any:
		return embedded(nil, 7, vectorFields(v))
	case []any:
		var items []byte
		for _, item := range v {
			items = embedded(items, 1, vectorValue(item))
		}
		return embedded(nil, 8, items)
	}
	return nil
}
