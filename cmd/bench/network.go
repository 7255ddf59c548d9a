package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pipec-dev/pipec/internal/standin"
	"github.com/pipec-dev/pipec/runtime/unpack"
)

// connect waits for the program to listen.
func (s *scene) connect() net.Conn {
	for ; s.ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
		if conn, err := net.Dial("tcp", s.address); err == nil {
			return conn
		}
	}
	closed, _ := net.Pipe()
	_ = closed.Close()
	return closed
}

func stream(s *scene) error {
	content := s.data.parts(1, false)[0]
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

func enveloped(envelope string) func([]string) []byte {
	return func(lines []string) (body []byte) {
		for _, line := range lines {
			body = fmt.Appendf(body, envelope, line)
		}
		return body
	}
}

// stage sends 100 events a request over 8 connections, or a trickle over one.
func (p sender) stage(s *scene) error {
	perRequest, connections, pause := 100, 8, time.Duration(0)
	if s.data.isTrickle {
		perRequest, connections, pause = 1, 1, tricklePause
	}
	bodies := make(chan []byte, s.data.total()/perRequest+1)
	for lines := range slices.Chunk(s.data.lines, perRequest) {
		bodies <- p.encode(lines)
	}
	close(bodies)
	send := func() {
		transport := &http.Transport{Protocols: new(http.Protocols)}
		transport.Protocols.SetUnencryptedHTTP2(p.isGRPC)
		transport.Protocols.SetHTTP1(!p.isGRPC)
		defer transport.CloseIdleConnections()
		for body := range bodies {
			request, _ := http.NewRequestWithContext(s.ctx, http.MethodPost, "http://"+s.address+p.path, bytes.NewReader(body))
			request.Header = http.Header{"Authorization": {"Splunk bench"}, "Content-Type": {"application/json"}}
			if p.isGRPC {
				request.Header.Set("Content-Type", "application/grpc")
			}
			if response, err := transport.RoundTrip(request); err == nil {
				_, _ = io.Copy(io.Discard, response.Body)
				_ = response.Body.Close()
			}
			time.Sleep(pause)
		}
	}
	s.feed = func() {
		_ = s.connect().Close()
		for range connections {
			go send()
		}
	}
	return untilDelivered(s)
}

// receive counts a mark in the requests of a sink.
func receive(mark string) stager {
	return func(s *scene) error {
		var events atomic.Int64
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !standin.GrantToken(w, r) {
				events.Add(int64(count(unpack.NewReader(r.Body), mark)))
				fmt.Fprint(w, `{"text":"Success","code":0}`)
			}
		}))
		context.AfterFunc(s.ctx, server.Close)
		s.Env = append(s.Env, "PEER="+server.URL, "KEY="+standin.ServiceAccount(server.URL))
		s.delivered = func() int { return int(events.Load()) }
		return nil
	}
}

func kafkaBroker(s *scene) error {
	listener, err := standin.Listen("0")
	if err != nil {
		return err
	}
	kafka, err := standin.StartKafka(listener, []string{"in", "out"})
	if err != nil {
		return err
	}
	context.AfterFunc(s.ctx, kafka.Cluster.Close)
	s.Env = append(s.Env, "PEER="+kafka.Address())
	s.isEndless = true
	s.delivered = func() (total int) {
		for _, partition := range kafka.Cluster.PartitionInfos("out") {
			total += int(partition.HighWatermark)
		}
		return total
	}
	records := make([]*kgo.Record, s.data.total())
	for i, line := range s.data.lines {
		records[i] = &kgo.Record{Topic: "in", Value: []byte(line)}
	}
	return kafka.Produce(records...)
}

func (s *scene) startAWS() (*standin.AWS, error) {
	listener, err := standin.Listen("0")
	if err != nil {
		return nil, err
	}
	aws, err := standin.StartAWS(listener, time.Minute)
	context.AfterFunc(s.ctx, aws.Stop)
	s.Env = append(s.Env, "PEER=http://"+aws.Address(), "AWS_ACCESS_KEY_ID=bench", "AWS_SECRET_ACCESS_KEY=bench", "AWS_REGION=us-east-1", "AWS_EC2_METADATA_DISABLED=true")
	return aws, err
}

// bucketSource takes the events to be delivered when every notification is deleted.
func bucketSource(s *scene) error {
	aws, err := s.startAWS()
	if err != nil {
		return err
	}
	for i, content := range s.data.parts(50, true) {
		err = errors.Join(err, aws.Put(fmt.Sprint(i), string(content)))
		aws.Send("q", standin.Notification(fmt.Sprint(i)), nil)
	}
	s.isEndless = true
	s.delivered = func() int { return s.want - aws.Undeleted("q") }
	return err
}

func bucketSink(s *scene) error {
	aws, err := s.startAWS()
	s.delivered = func() (lines int) {
		contents, _ := aws.Contents() // an error shows in the count
		for _, content := range contents {
			lines += count(unpack.NewReader(strings.NewReader(content)), "\n")
		}
		return lines
	}
	return err
}
