package otlp

import (
	"fmt"
	"net/http"
	"time"

	"github.com/pipec-dev/pipec/runtime/internal/grpcwire"
	"github.com/pipec-dev/pipec/runtime/internal/otlpwire"
	"github.com/pipec-dev/pipec/runtime/internal/protofield"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/source/internal/push"
)

const rejection = "some records could not be decoded, and are kept as dead letters"

// accept answers with an ExportLogsServiceResponse. A sender does not repeat the records that it calls rejected.
func (way transport) accept(w http.ResponseWriter, rejected int64) {
	json := "{}"
	var proto []byte
	if rejected > 0 {
		json = fmt.Sprintf(`{"partialSuccess":{"rejectedLogRecords":"%d","errorMessage":%q}}`, rejected, rejection)
		partial := protofield.AppendUint(nil, otlpwire.PartialRejected, uint64(rejected))
		partial = protofield.AppendText(partial, otlpwire.PartialMessage, rejection)
		proto = protofield.AppendText(nil, otlpwire.ResponsePartialSuccess, partial)
	}
	if way == grpc {
		grpcwire.Reply(w, grpcwire.Status{}, proto)
		return
	}
	way.write(w, http.StatusOK, proto, json)
}

// finalCodes has the gRPC code for each HTTP status after which a sender drops its request.
var finalCodes = map[int]grpcwire.Code{
	http.StatusBadRequest:            grpcwire.InvalidArgument,
	http.StatusUnauthorized:          grpcwire.Unauthenticated,
	http.StatusNotFound:              grpcwire.Unimplemented,
	http.StatusMethodNotAllowed:      grpcwire.Unimplemented,
	http.StatusRequestEntityTooLarge: grpcwire.ResourceExhausted,
	http.StatusUnsupportedMediaType:  grpcwire.Unimplemented,
}

// refuse answers with a google.rpc.Status.
func (way transport) refuse(w http.ResponseWriter, denial *push.Denial) {
	httpStatus := denial.Status
	status := grpcwire.Status{Code: finalCodes[denial.Status], Message: denial.Reason}
	if denial.MayPass() {
		// OTLP senders do not try again after 400 or 408.
		httpStatus = http.StatusServiceUnavailable
		status.Code = grpcwire.Unavailable
		status.RetryAfter = time.Second
	}
	if way == grpc {
		grpcwire.Reply(w, status, nil)
		return
	}
	switch httpStatus {
	case http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "1")
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusMethodNotAllowed:
		w.Header().Set("Allow", http.MethodPost)
	}
	json := fmt.Sprintf(`{"code":%d,"message":%s}`, status.Code, lex.AppendQuoted(nil, status.Message))
	way.write(w, httpStatus, status.Proto(), json)
}

// write sends whichever form of a message matches the request's.
func (way transport) write(w http.ResponseWriter, status int, proto []byte, json string) {
	contentType, body := otlpwire.JSON, []byte(json)
	if way == httpProtobuf {
		contentType, body = otlpwire.Protobuf, proto
	}
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_, _ = w.Write(body) // a sender that has gone will send again
}
