// Package grpcwire has the framing and the statuses of unary gRPC, for drivers that speak it over net/http.
package grpcwire

import (
	"encoding/base64"
	"encoding/binary"
	"net/http"
	"strconv"
	"time"

	"github.com/pipec-dev/pipec/runtime/internal/protofield"
)

// ContentType is the content type of gRPC calls and responses. In a call it may have a suffix, such as "+proto".
const ContentType = "application/grpc"

// Code is a gRPC status code.
type Code int

// The codes that drivers use.
const (
	OK                Code = 0
	InvalidArgument   Code = 3
	PermissionDenied  Code = 7
	ResourceExhausted Code = 8
	Unimplemented     Code = 12
	Unavailable       Code = 14
	Unauthenticated   Code = 16
)

// The standard health check, and its response for a server that is serving.
const (
	HealthPath = "/grpc.health.v1.Health/Check"
	Serving    = "\x08\x01"
)

// Prefix is what comes before each message.
type Prefix [5]byte

// IsCompressed reports whether the message is packed as the Grpc-Encoding header says.
func (p Prefix) IsCompressed() bool { return p[0] != 0 }

// Size is the number of the message's bytes that follow.
func (p Prefix) Size() int64 { return int64(binary.BigEndian.Uint32(p[1:])) }

// Frame gives an uncompressed message behind its Prefix.
func Frame(message []byte) []byte {
	return append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(message))), message...)
}

// Status is how a call ends.
type Status struct {
	Code Code
	// Message must be printable ASCII without a percent sign.
	Message string
	// RetryAfter, if not 0, asks the sender to wait so long. It counts whole seconds.
	RetryAfter time.Duration
}

// The protobuf field numbers of google.rpc.Status, and of the messages inside it: Any, RetryInfo and Duration.
const (
	statusCode    = 1
	statusMessage = 2
	statusDetails = 3

	anyTypeURL = 1
	anyValue   = 2

	retryInfoDelay = 1

	durationSeconds = 1
	durationNanos   = 2
)

// Proto gives the status as a google.rpc.Status.
func (s Status) Proto() []byte {
	status := protofield.AppendUint(nil, statusCode, uint64(s.Code))
	status = protofield.AppendText(status, statusMessage, s.Message)
	if s.RetryAfter == 0 {
		return status
	}
	delay := protofield.AppendUint(nil, durationSeconds, uint64(s.RetryAfter/time.Second))
	retryInfo := protofield.AppendText(nil, retryInfoDelay, delay)
	detail := protofield.AppendText(nil, anyTypeURL, "type.googleapis.com/google.rpc.RetryInfo")
	detail = protofield.AppendText(detail, anyValue, retryInfo)
	return protofield.AppendText(status, statusDetails, detail)
}

// Reply ends a call. The response is sent only if the status is OK.
func Reply(w http.ResponseWriter, status Status, response []byte) {
	header := w.Header()
	header.Set("Content-Type", ContentType)
	header.Set("Grpc-Accept-Encoding", "identity,gzip,zstd")
	if status.Code == OK {
		header.Set("Trailer", "Grpc-Status")
		_, _ = w.Write(Frame(response)) // a sender that has gone will send again
		header.Set("Grpc-Status", "0")
		return
	}
	header.Set("Grpc-Status", strconv.Itoa(int(status.Code)))
	header.Set("Grpc-Message", status.Message)
	if status.RetryAfter != 0 {
		header.Set("Grpc-Status-Details-Bin", base64.RawStdEncoding.EncodeToString(status.Proto()))
	}
}
