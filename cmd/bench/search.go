package main

import (
	"net/http"
	"strings"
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
		url := s.serveSink(func(w http.ResponseWriter, r *http.Request) (int, string) {
			events := count(r.Body, mark)
			return events, reply(events)
		})
		s.Env = append(s.Env, "PEER_PORT="+portOf(url))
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
