package main

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"

	"github.com/pipec-dev/pipec/internal/standin"
	"github.com/pipec-dev/pipec/runtime/unpack"
)

// eventColumns holds the fields that all events have. Those of each kind go to _rest.
var eventColumns = []string{
	"timestamp DateTime64(6, 'UTC')", "flow_id UInt64", "event_type LowCardinality(String)", "src_ip IPv4", "src_port UInt16",
	"dest_ip IPv4", "dest_port UInt16", "proto String", "community_id String", "key Int64", "rule String", "note String", "kv String",
	"flow Tuple(pkts UInt32, bytes UInt64, start DateTime64(6, 'UTC'), alerted Bool)", "_rest String",
}

// clickHouseTable counts the rows that a sink inserts.
func clickHouseTable(s *scene) error {
	var rows atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		wasQuestion := standin.DescribeClickHouse(w, r, eventColumns...)
		if !wasQuestion {
			rows.Add(int64(count(unpack.NewReader(r.Body), "\n")))
		}
	}))
	context.AfterFunc(s.ctx, server.Close)
	s.Env = append(s.Env, "PEER="+server.URL)
	s.delivered = func() int { return int(rows.Load()) }
	return nil
}

// postCompressed sends the input as it is, in large requests in gzip.
func postCompressed(ctx context.Context) error {
	writer := gzip.NewWriter(nil)
	return inBlocks(func(dst, line []byte) []byte { return append(dst, line...) }, func(block []byte) error {
		var body bytes.Buffer
		writer.Reset(&body)
		_, err := writer.Write(block)
		err = errors.Join(err, writer.Close())
		if err != nil {
			return err
		}
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, os.Getenv("PEER"), &body)
		if err != nil {
			return err
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		return response.Body.Close()
	})
}
