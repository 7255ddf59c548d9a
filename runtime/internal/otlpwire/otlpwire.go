// Package otlpwire has the paths and the protobuf field numbers of OTLP's logs, version 1.
package otlpwire

import (
	"math"
	"time"
)

// Where logs are sent.
const (
	GRPCPath = "/opentelemetry.proto.collector.logs.v1.LogsService/Export"
	HTTPPath = "/v1/logs"
)

// The content types of OTLP over HTTP.
const (
	Protobuf = "application/x-protobuf"
	JSON     = "application/json"
)

// The fields from ExportLogsServiceRequest down to its records.
const (
	RequestResourceLogs = 1

	ResourceLogsResource  = 1
	ResourceLogsScopeLogs = 2
	ResourceAttributes    = 1
	// ResourceLogsLibraryLogs is the obsolete instrumentation_library_logs. Its messages have the numbers of ScopeLogs.
	ResourceLogsLibraryLogs = 1000

	ScopeLogsScope   = 1
	ScopeLogsRecords = 2

	ScopeName       = 1
	ScopeVersion    = 2
	ScopeAttributes = 3
)

// The fields of LogRecord. The times are fixed64.
const (
	RecordTime           = 1
	RecordSeverityNumber = 2
	RecordSeverityText   = 3
	RecordBody           = 5
	RecordAttributes     = 6
	RecordTraceID        = 9
	RecordSpanID         = 10
	RecordObservedTime   = 11
	RecordEventName      = 12
)

// HasTime reports whether a record can have a time. It counts nanoseconds since 1970, of which 0 means none, and
// receivers read it with a sign.
func HasTime(t time.Time) bool {
	return t.After(time.Unix(0, 0)) && t.Before(time.Unix(0, math.MaxInt64))
}

// The sizes of a record's ids, in bytes.
const (
	TraceIDSize = 16
	SpanIDSize  = 8
)

// The fields of KeyValue, of AnyValue, and of both ArrayValue and KeyValueList.
const (
	PairKey   = 1
	PairValue = 2

	ValueString = 1
	ValueBool   = 2
	ValueInt    = 3
	ValueDouble = 4
	ValueArray  = 5
	ValuePairs  = 6
	ValueBytes  = 7

	ListValues = 1
)

// The fields of ExportLogsServiceResponse and its ExportLogsPartialSuccess.
const (
	ResponsePartialSuccess = 1

	PartialRejected = 1
	PartialMessage  = 2
)
