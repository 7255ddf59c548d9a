package main

import (
	"bytes"
	"context"
	"net/http"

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
	s.serveSink(func(w http.ResponseWriter, r *http.Request) (int, string) {
		wasQuestion := standin.DescribeClickHouse(w, r, eventColumns...)
		if wasQuestion {
			return 0, ""
		}
		return count(unpack.NewReader(r.Body), "\n"), ""
	})
	return nil
}

// postCompressed sends the input as it is, in large requests in gzip.
func postCompressed(ctx context.Context) error {
	writer := gzip.NewWriter(nil)
	return inBlocks(appendLine, func(block []byte) error {
		var body bytes.Buffer
		writer.Reset(&body)
		_, _ = writer.Write(block) // Close gives the error
		err := writer.Close()
		if err != nil {
			return err
		}
		return post(ctx, "", "", body.Bytes())
	})
}
