package grpcwire

import (
	"encoding/base64"
	"encoding/binary"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/runtime/internal/protofield"
	"github.com/pipec-dev/pipec/runtime/lex"
)

var codeNames = [...]string{
	"OK", "CANCELLED", "UNKNOWN", "INVALID_ARGUMENT", "DEADLINE_EXCEEDED", "NOT_FOUND", "ALREADY_EXISTS", "PERMISSION_DENIED", "RESOURCE_EXHAUSTED",
	"FAILED_PRECONDITION", "ABORTED", "OUT_OF_RANGE", "UNIMPLEMENTED", "INTERNAL", "UNAVAILABLE", "DATA_LOSS", "UNAUTHENTICATED",
}

func (c Code) String() string {
	if c < 0 || int(c) >= len(codeNames) {
		return "status " + strconv.Itoa(int(c))
	}
	return codeNames[c]
}

// FillPrefix is Frame for an uncompressed message that already has zeros in the place of its Prefix.
func FillPrefix(frame []byte) {
	binary.BigEndian.PutUint32(frame[1:], uint32(len(frame)-len(Prefix{})))
}

// StatusOf reads how a call has ended, which a response without a message says in its header. The status's Message
// stays percent-encoded. It reports false for a response that is not gRPC's.
func StatusOf(header, trailer http.Header) (_ Status, ok bool) {
	if trailer.Get("Grpc-Status") == "" {
		trailer = header
	}
	code, err := strconv.Atoi(trailer.Get("Grpc-Status"))
	if err != nil {
		return Status{}, false
	}
	// Details that cannot be read give no hint.
	details, _ := base64.RawStdEncoding.DecodeString(strings.TrimRight(trailer.Get("Grpc-Status-Details-Bin"), "="))
	return Status{Code: Code(code), Message: trailer.Get("Grpc-Message"), RetryAfter: retryDelay(lex.View(details))}, true
}

// retryDelay gives the delay of the RetryInfo in a google.rpc.Status. It is 0 only if there is none.
func retryDelay(status string) time.Duration {
	const longestSeconds = 24 * 60 * 60
	var r protofield.Reader
	var detail protofield.Field
	for status != "" {
		status = r.Cut(status, &detail)
		if detail.Number != statusDetails {
			continue
		}
		typeURL := r.Last(detail.Text, anyTypeURL).Text
		if !strings.HasSuffix(typeURL, "/google.rpc.RetryInfo") {
			continue
		}
		retryInfo := r.Last(detail.Text, anyValue).Text
		delay := r.Last(retryInfo, retryInfoDelay).Text
		seconds := time.Duration(min(r.Last(delay, durationSeconds).Uint, longestSeconds)) * time.Second
		nanoseconds := time.Duration(min(r.Last(delay, durationNanos).Uint, uint64(time.Second)))
		return max(seconds+nanoseconds, 100*time.Millisecond)
	}
	return 0
}
