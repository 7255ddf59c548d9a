package otlp

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/internal/grpcwire"
	"github.com/pipec-dev/pipec/runtime/internal/otlpwire"
	"github.com/pipec-dev/pipec/runtime/internal/protofield"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/sink/internal/post"
)

// The OTLP specification defines the replies, under "Failures", "Partial Success" and "Throttling". Where it tells a
// client to drop a request, this sink returns a driver.Refusal or retries instead, so that nothing is lost.

func withProtocolAdvice(err error, isGRPC bool) error {
	if isGRPC {
		return fmt.Errorf("%w. gRPC is usually on port 4317", err)
	}
	return fmt.Errorf(`%w. OTLP over HTTP is usually on port 4318, and 4317 needs protocol: "grpc"`, err)
}

func (c *connection) httpOutcome(items []post.Item, reply post.Reply) error {
	contentType := reply.Header.Get("Content-Type")
	switch {
	case !reply.IsSuccess():
		return c.Outcome(items, reply)
	case strings.HasPrefix(contentType, grpcwire.ContentType):
		return errors.New(`the port speaks gRPC: set protocol: "grpc"`)
	case strings.HasPrefix(contentType, "text/html") && len(reply.Body) > 0:
		return errors.New("the reply is a web page, and not OTLP's: check the URL, and the credentials in headers")
	case strings.HasPrefix(contentType, otlpwire.JSON) && len(reply.Body) > 0:
		return c.settle(items, jsonResponse(reply.Body))
	}
	return c.settle(items, protoResponse(reply.Body))
}

func (c *connection) grpcOutcome(items []post.Item, reply post.Reply) error {
	status, hasStatus := grpcwire.StatusOf(reply.Header, reply.Trailer)
	switch {
	case !hasStatus && (reply.IsSuccess() || reply.Status == http.StatusBadRequest):
		return fmt.Errorf(`HTTP %d without a gRPC status: check the URL's port, or set protocol: "http"`, reply.Status)
	case !hasStatus:
		return c.Outcome(items, reply)
	case status.Code == grpcwire.OK:
		return c.settle(items, protoResponse(reply.Body[min(len(reply.Body), len(grpcwire.Prefix{})):]))
	case status.Code == grpcwire.InvalidArgument:
		return driver.Refusal("refused with gRPC's " + status.Code.String())
	case isTooLarge(status, items):
		return c.TooLarge(items, driver.Refusal("refused as too large, with gRPC's "+status.Code.String()))
	}
	// The status's message is left out, since it may quote an event.
	advice := cmp.Or(grpcAdvice[status.Code], "check the destination's health and its log")
	return post.RetryAfter(fmt.Sprintf("gRPC's %v: %s", status.Code, advice), status.RetryAfter)
}

var grpcAdvice = map[grpcwire.Code]string{
	grpcwire.Unauthenticated:   "check the credentials in headers",
	grpcwire.PermissionDenied:  "check that the credentials in headers may write logs",
	grpcwire.Unimplemented:     "check that the receiver takes logs, and that the URL has no path",
	grpcwire.ResourceExhausted: "check the destination's quota and load",
}

// isTooLarge tells the two meanings of RESOURCE_EXHAUSTED apart. A hint to wait shows that the server is only busy.
// Many busy servers give none, so it also takes the words of gRPC's libraries, or a size past their usual limit.
func isTooLarge(status grpcwire.Status, items []post.Item) bool {
	const usualLimit = 4 << 20
	if status.Code != grpcwire.ResourceExhausted || status.RetryAfter != 0 {
		return false
	}
	saysSo := strings.Contains(status.Message, "larger than") || strings.Contains(status.Message, "maximum size") || strings.Contains(status.Message, "too large")
	return saysSo || len(items[0].Text) > usualLimit
}

// response is an ExportLogsServiceResponse.
type response struct {
	rejected    int64
	message     string
	isMalformed bool
}

func protoResponse(body []byte) response {
	var r protofield.Reader
	partial := r.Last(lex.View(body), otlpwire.ResponsePartialSuccess).Text
	rejected := r.Last(partial, otlpwire.PartialRejected).Uint
	message := r.Last(partial, otlpwire.PartialMessage).Text
	return response{rejected: int64(rejected), message: message, isMalformed: r.IsMalformed}
}

// jsonResponse is for the services that answer in JSON whatever they are sent.
func jsonResponse(body []byte) response {
	var decoded struct {
		PartialSuccess struct {
			RejectedLogRecords json.Number
			ErrorMessage       string
		}
	}
	err := json.Unmarshal(body, &decoded)
	rejected, _ := decoded.PartialSuccess.RejectedLogRecords.Int64() // it is left out if it is 0
	return response{rejected: rejected, message: decoded.PartialSuccess.ErrorMessage, isMalformed: err != nil}
}

// settle deals with a request that has succeeded. A receiver says how many records it has rejected, but not which,
// and must not be sent the others again. So those records are lost, unless they are all of the request.
func (c *connection) settle(items []post.Item, r response) error {
	host := c.Output.Host
	said := slog.String("receiver_says", fmt.Sprintf("%.200s", r.message))
	switch {
	case r.isMalformed:
		host.Warn("unreadable_replies", 1, "a reply of success is not OTLP's, so rejected records would go unnoticed: check the URL")
	case r.rejected >= int64(len(items)):
		host.Warn("rejected_requests", 1, "the receiver has rejected every record of a request", said)
		return driver.Refusal("rejected in a partial success")
	case r.rejected > 0:
		host.Lost("records", int(r.rejected), "the receiver has rejected some records of a request, and OTLP does not say which", said)
	case r.message != "":
		host.Warn("receiver_warnings", 1, "the receiver has taken every record, with a warning", said)
	}
	c.Accept(items)
	return nil
}
