package post_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/pipec-dev/pipec/runtime/sink/elasticsearch"
	"github.com/pipec-dev/pipec/runtime/template"
)

func failure(status int, kind, reason string) string {
	return fmt.Sprintf(`{"status":%d,"error":{"type":%q,"reason":%q}}`, status, kind, reason)
}

// serveBulk stores each document for which refusal gives "".
func (w *world) serveBulk(refusal func(e record) string) {
	w.serve(func(reply http.ResponseWriter, r *http.Request, _ []record) {
		body, _ := io.ReadAll(r.Body)
		lines := strings.Split(string(body), "\n")
		var items []string
		for i := 1; i < len(lines); i += 2 {
			e := decode[record](w, lines[i])
			answer := refusal(e)
			if answer == "" {
				answer = `{"status":201}`
				w.take([]record{e})
			}
			items = append(items, `{"create":`+answer+`}`)
		}
		fmt.Fprintf(reply, `{"took":1,"errors":true,"items":[%s]}`, strings.Join(items, ","))
	})
}

func (w *world) startElasticsearch(index template.Template, id *template.Expr) {
	w.start(elasticsearch.New(elasticsearch.Config{URL: address, Index: index, ID: id}))
}

func TestEachBulkItemHasItsOwnFate(t *testing.T) {
	simulate(t, "in a reply of megabytes", func(w *world) {
		tries := map[int]int{}
		w.serveBulk(func(e record) string {
			tries[e.N]++
			switch {
			case e.Class == "bad":
				return failure(400, "mapper_parsing_exception", strings.Repeat("marker", 5000))
			case e.Class == "busy" && tries[e.N] < 3:
				return failure(429, "es_rejected_execution_exception", "marker")
			case e.Class == "down" && tries[e.N] < 2:
				return failure(503, "unavailable_shards_exception", "marker")
			}
			return ""
		})
		w.startElasticsearch(template.Text("logs"), nil)
		w.send(records(0, 400, "bad", "good", "busy", "down"), time.Minute)
		w.expect(300, 100)
		w.expectDrained()
		w.expectTrouble("")
		if w.mostCopies() != 1 {
			w.Error("a stored document was sent again")
		}
	})
}

func TestAConflictIsADeliveryOnlyWithAnID(t *testing.T) {
	for name, c := range map[string]struct {
		id                  *template.Expr
		letters, duplicates int
	}{"with": {field("n"), 0, 5}, "null": {field("absent"), 5, 0}, "without": {nil, 5, 0}} {
		simulate(t, name, func(w *world) {
			w.serveBulk(func(e record) string {
				if e.Class == "new" {
					return ""
				}
				w.take([]record{e})
				return failure(409, "version_conflict_engine_exception", "marker")
			})
			w.startElasticsearch(template.Text("logs"), c.id)
			w.send(records(0, 10, "new", "known"), time.Minute)
			w.expect(10, c.letters)
			var counted int64
			for _, component := range w.graph.Status().Components {
				counted += component.Counters["duplicate_ids"]
			}
			if counted != int64(c.duplicates) {
				w.Errorf("duplicate_ids is %d, not %d", counted, c.duplicates)
			}
			w.expectDrained()
		})
	}
}

func TestAClusterAtFaultMakesNoDeadLetters(t *testing.T) {
	for advice, refusal := range map[string]string{
		"blocked or read-only": failure(403, "cluster_block_exception", "marker"),
		"max_shards_per_node":  failure(400, "validation_exception", "marker"),
		"write index":          failure(400, "illegal_argument_exception", "no write index is defined for alias [marker]"),
		"may create documents": failure(403, "security_exception", "marker"),
		"auto_create_index":    failure(404, "index_not_found_exception", "marker"),
		"refuses every event":  failure(400, "illegal_argument_exception", "marker"),
	} {
		simulate(t, advice, func(w *world) {
			w.serveBulk(func(record) string { return refusal })
			w.startElasticsearch(template.Text("logs"), nil)
			w.send(records(0, 100, "a"), 10*time.Minute)
			w.expect(0, 0)
			w.expectTrouble(advice)
			w.change(func() { refusal = "" })
			time.Sleep(2 * time.Minute)
			w.expect(100, 0)
		})
	}
}

func TestAnEventsIndexHoldsUpNoOther(t *testing.T) {
	simulate(t, "forbidden or invalid", func(w *world) {
		w.serveBulk(func(e record) string {
			return map[string]string{"forbidden": failure(403, "security_exception", "marker")}[e.Class]
		})
		w.startElasticsearch(byClass, nil)
		w.send(records(0, 80, "forbidden", "good", ".security", "<a-{now}>", `a","b`, "", "a\nb", "a\x00b"), time.Minute)
		w.expect(10, 70)
		w.expectTrouble("refuses an index")
	})
}

// A restart may come in the middle of such a run, so it needs no delivery before it.
func TestARunOfMappingErrorsHoldsUpNothing(t *testing.T) {
	for name, refusal := range map[string]string{
		"OpenSearch":    failure(400, "mapper_parsing_exception", "marker"),
		"Elasticsearch": failure(400, "document_parsing_exception", "marker"),
		"a new field":   failure(400, "illegal_argument_exception", "mapper [v] cannot be changed from type [long] to [text]"),
		"no timestamp":  failure(400, "illegal_argument_exception", "data stream timestamp field [@timestamp] is missing"),
	} {
		simulate(t, name, func(w *world) {
			w.serveBulk(func(e record) string { return map[string]string{"bad": refusal}[e.Class] })
			w.startElasticsearch(template.Text("logs"), nil)
			w.send(records(0, 500, "bad"), time.Second)
			w.expect(0, 500)
			w.send(records(500, 501, "good"), time.Second)
			w.send(records(501, 1001, "bad"), time.Second)
			w.expect(1, 1000)
			w.expectDrained()
			w.expectTrouble("")
		})
	}
}

func TestAnIndexThatTakesNothingIsNamed(t *testing.T) {
	for kind, reason := range map[string]string{
		"cluster_block_exception":    "marker",
		"index_closed_exception":     "marker",
		"illegal_argument_exception": "no write index is defined for alias [marker]",
	} {
		simulate(t, kind, func(w *world) {
			w.serveBulk(func(e record) string { return map[string]string{"stuck": failure(400, kind, reason)}[e.Class] })
			w.startElasticsearch(byClass, field("n"))
			w.send(records(0, 10, "stuck", "good"), time.Minute)
			w.expect(5, 0)
			w.expectTrouble("index stuck: " + kind)
		})
	}
}
