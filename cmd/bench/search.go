package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
)

// searchWorkloads send to servers that count the events, and store nothing.
func searchWorkloads() []workload {
	return []workload{
		{
			name: "elasticsearch sink", floor: "bulk client", peerConfig: "elasticsearch", stage: answering(`{"create":`, bulkReply),
			sink: `driver: "elasticsearch", url: {env: "PEER"}, index: "logs"`,
		},
		{
			name: "loki sink", floor: "push client", stage: answering(`\"event_type\"`, func(int) string { return "" }),
			sink: `driver: "loki", url: {env: "PEER"}, labels: kind: "event_type"`,
		},
	}
}

// answering counts a mark in the requests of a sink, and answers with what reply makes of that count.
func answering(mark string, reply func(events int) string) stager {
	return func(s *scene) error {
		var total atomic.Int64
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			events := count(r.Body, mark)
			total.Add(int64(events))
			fmt.Fprint(w, reply(events))
		}))
		context.AfterFunc(s.ctx, server.Close)
		s.Env = append(s.Env, "PEER="+server.URL, "PEER_PORT="+strings.TrimPrefix(server.URL, "http://127.0.0.1:"))
		s.delivered = func() int { return int(total.Load()) }
		return nil
	}
}

// bulkReply gives every client the short items that pipec asks for, so that none has more to read than another.
func bulkReply(events int) string {
	items := strings.Repeat(`{"create":{"status":201}},`, events)
	return `{"errors":false,"items":[` + strings.TrimSuffix(items, ",") + "]}"
}

func wrapForBulk(dst, line []byte) []byte {
	dst = append(dst, `{"create":{"_index":"logs"}}`+"\n"...)
	return append(dst, line...)
}

func wrapForLoki(dst, line []byte) []byte {
	dst = append(dst, `["1767225600123456789",`...)
	dst = quoteLine(dst, line)
	return append(dst, "],"...)
}
