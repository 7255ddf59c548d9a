package push

import (
	"io"
	"net/http"

	"github.com/pipec-dev/pipec/runtime/internal/grpcwire"
)

// ReadCall is Read for the one message of a unary gRPC call.
func (s *Server) ReadCall(w http.ResponseWriter, r *http.Request) (*Request, *Denial) {
	var prefix grpcwire.Prefix
	_, err := io.ReadFull(r.Body, prefix[:])
	if err != nil {
		return nil, cutShort
	}
	if prefix.IsCompressed() {
		r.Header.Set("Content-Encoding", r.Header.Get("Grpc-Encoding"))
	}
	r.ContentLength = prefix.Size()
	request, denial := s.Read(w, r)
	if denial == nil && !prefix.IsCompressed() && int64(len(request.Text())) < prefix.Size() {
		request.Discard()
		return nil, request.deny(cutShort)
	}
	return request, denial
}
