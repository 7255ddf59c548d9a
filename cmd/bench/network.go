package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"time"

	"github.com/pipec-dev/pipec/internal/standin"
	"github.com/pipec-dev/pipec/runtime/unpack"
)

// connect dials the program until it listens. If the run ends first, it gives a closed connection.
func (s *scene) connect() net.Conn {
	const retryPause = 5 * time.Millisecond
	for s.ctx.Err() == nil {
		conn, err := net.Dial("tcp", s.address)
		if err == nil {
			return conn
		}
		time.Sleep(retryPause)
	}
	closed, _ := net.Pipe()
	_ = closed.Close()
	return closed
}

// stream sends the whole input over one TCP connection.
func stream(s *scene) error {
	content := s.data.parts(1)[0]
	s.feed = func() {
		conn := s.connect()
		defer conn.Close()
		_, _ = conn.Write(content)
	}
	return untilDelivered(s)
}

// sender posts a dataset.
type sender struct {
	path   string
	encode func(lines []string) []byte
	// isGRPC makes it speak HTTP/2.
	isGRPC bool
}

// enveloped gives an encoder that puts each line into a format.
func enveloped(envelope string) func([]string) []byte {
	return func(lines []string) (body []byte) {
		for _, line := range lines {
			body = fmt.Appendf(body, envelope, line)
		}
		return body
	}
}

// stage sends the input in batches over several connections, or a trickle event by event over one.
func (p sender) stage(s *scene) error {
	perRequest := 100
	connections := 8
	var pause time.Duration
	if s.data.isTrickle {
		perRequest = 1
		connections = 1
		pause = tricklePause
	}
	bodies := make(chan []byte, s.data.total()/perRequest+1)
	for lines := range slices.Chunk(s.data.lines, perRequest) {
		bodies <- p.encode(lines)
	}
	close(bodies)
	s.feed = func() {
		probe := s.connect()
		_ = probe.Close()
		for range connections {
			go p.send(s, bodies, pause)
		}
	}
	return untilDelivered(s)
}

// send posts bodies over one connection until none is left. A failed request shows in the count.
func (p sender) send(s *scene, bodies <-chan []byte, pause time.Duration) {
	transport := &http.Transport{Protocols: new(http.Protocols)}
	transport.Protocols.SetUnencryptedHTTP2(p.isGRPC)
	transport.Protocols.SetHTTP1(!p.isGRPC)
	defer transport.CloseIdleConnections()
	contentType := "application/json"
	if p.isGRPC {
		contentType = "application/grpc"
	}
	for body := range bodies {
		request, _ := http.NewRequestWithContext(s.ctx, http.MethodPost, "http://"+s.address+p.path, bytes.NewReader(body))
		request.Header = http.Header{"Authorization": {"Splunk bench"}, "Content-Type": {contentType}}
		response, err := transport.RoundTrip(request)
		if err == nil {
			_, _ = io.Copy(io.Discard, response.Body)
			_ = response.Body.Close()
		}
		time.Sleep(pause)
	}
}

// serveSink starts the HTTP server that a sink sends to. handle gives a request's number of events, and
// the reply. The events are counted before the reply is sent, because the program may then exit.
func (s *scene) serveSink(handle func(http.ResponseWriter, *http.Request) (events int, reply string)) (url string) {
	var total atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		events, reply := handle(w, r)
		total.Add(int64(events))
		fmt.Fprint(w, reply)
	}))
	context.AfterFunc(s.ctx, server.Close)
	s.Env = append(s.Env, "PEER="+server.URL)
	s.delivered = func() int { return int(total.Load()) }
	return server.URL
}

// receive counts the events in a sink's requests by a mark, which is a text that each event has once.
func receive(mark string) stager {
	return func(s *scene) error {
		url := s.serveSink(func(w http.ResponseWriter, r *http.Request) (int, string) {
			wasForToken := standin.GrantToken(w, r)
			if wasForToken {
				return 0, ""
			}
			events := count(unpack.NewReader(r.Body), mark)
			return events, `{"text":"Success","code":0}`
		})
		s.Env = append(s.Env, "KEY="+standin.ServiceAccount(url))
		return nil
	}
}
