package main

import (
	"encoding/binary"

	"google.golang.org/protobuf/encoding/protowire"
)

// The numbers of fields in OTLP's messages, from https://github.com/open-telemetry/opentelemetry-proto.
const (
	requestResourceLogs = 1
	resourceScopeLogs   = 2
	resourceResource    = 1
	resourceAttributes  = 1
	scopeScope          = 1
	scopeName           = 1
	recordTime          = 1
	recordSeverityText  = 3
	recordBody          = 5
	scopeRecords        = 2
	recordAttributes    = 6
	recordObservedTime  = 11
	pairKey             = 1
	pairValue           = 2
	listValues          = 1
	valueString         = 1
	valueBool           = 2
	valueInt            = 3
	valueDouble         = 4
	valueArray          = 5
	valuePairs          = 6
)

// embedded appends a field that holds bytes, a string or an inner message.
func embedded(dst []byte, number protowire.Number, content []byte) []byte {
	dst = protowire.AppendTag(dst, number, protowire.BytesType)
	return protowire.AppendBytes(dst, content)
}

// grpcFrame puts a message behind gRPC's header: a zero for no compression, and the length.
func grpcFrame(message []byte) []byte {
	header := binary.BigEndian.AppendUint32([]byte{0}, uint32(len(message)))
	return append(header, message...)
}
