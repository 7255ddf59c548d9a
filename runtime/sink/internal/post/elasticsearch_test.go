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
		id      *template.Expr
		letters int
	}{"with": {field("n"), 0}, "null": {field("absent"), 5}, "without": {nil, 5}} {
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
		"refuses every event":  failure(400, "mapper_parsing_exception", "marker"),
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
		w.send(records(0, 60, "forbidden", "good", ".security", "<a-{now}>", `a","b`, ""), time.Minute)
		w.expect(10, 50)
		w.expectTrouble("refuses an index")
	})
}
