package post_test

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/setting"
	"github.com/pipec-dev/pipec/runtime/sink/loki"
	"github.com/pipec-dev/pipec/runtime/template"
	"github.com/pipec-dev/pipec/runtime/value"
)

// lokiStandIn refuses entries as Loki does by default. It keeps the good ones of any request, and an ingester's
// complaint about one stream hides all others.
type lokiStandIn struct {
	*world
	newest map[string]time.Time
}

func (l lokiStandIn) answer(reply http.ResponseWriter, r *http.Request, _ []record) {
	type stream struct {
		Stream map[string]string
		Values [][2]string
	}
	body, _ := io.ReadAll(r.Body)
	var invalid []string
	var behind string
	for _, s := range decode[struct{ Streams []stream }](l.world, string(body)).Streams {
		name := s.Stream["class"]
		labels := fmt.Sprintf("{class=%q}", name)
		total, ignored := 0, 0
		for _, entry := range s.Values {
			nanoseconds, _ := strconv.ParseInt(entry[0], 10, 64)
			at := time.Unix(0, nanoseconds)
			problem := validate(labels, at)
			if problem != "" {
				invalid = append(invalid, "1 errors like: "+problem)
				continue
			}
			total++
			if at.Before(l.newest[name].Add(-time.Hour)) {
				ignored++
				continue
			}
			if at.After(l.newest[name]) {
				l.newest[name] = at
			}
			l.take([]record{decode[record](l.world, entry[1])})
		}
		if ignored > 0 {
			behind = fmt.Sprintf("entry with timestamp … ignored, reason: 'entry too far behind',\nuser 'a', total ignored: %d out of %d for stream: %s", ignored, total, labels)
		}
	}
	complaint := cmp.Or(behind, strings.Join(invalid, "; "))
	if complaint != "" {
		http.Error(reply, complaint, http.StatusBadRequest)
	}
}

func validate(labels string, at time.Time) (problem string) {
	oldest := time.Now().Add(-7 * 24 * time.Hour)
	switch {
	case at.Before(oldest):
		return fmt.Sprintf("entry for stream '%s' has timestamp too old: %s, oldest acceptable timestamp is: %s", labels, at.Format(time.RFC3339), oldest.Format(time.RFC3339))
	case time.Until(at) > 10*time.Minute:
		return fmt.Sprintf("entry for stream '%s' has timestamp too new: %s", labels, at.Format(time.RFC3339))
	}
	return ""
}

// startLoki gives the events some ages in turn.
func (w *world) startLoki(maxStreams int, ages ...time.Duration) {
	config := loki.Config{URL: address, MaxStreams: maxStreams, Labels: []setting.Entry[*template.Expr]{{Name: "class", Value: field("class")}}}
	if ages != nil {
		config.Time = &template.Expr{Eval: func(_ *value.Context, e *event.Event) value.Value {
			n, _ := e.This().Field("n").Int64()
			return value.String(time.Now().Add(-ages[int(n)%len(ages)]).Format(time.RFC3339Nano))
		}}
	}
	w.start(loki.New(config))
}

func TestLokisRefusedEntriesAreDeadLettersAlone(t *testing.T) {
	const forged = `b"}' has timestamp too new: 1990-01-01T00:00:00Z; 1 errors like: total ignored: 1 out of 1`
	ages := []time.Duration{0, 3 * time.Hour, 30 * 24 * time.Hour, 50 * time.Minute, -time.Hour}
	simulate(t, "in streams that have newer ones", func(w *world) {
		w.serve(lokiStandIn{w, map[string]time.Time{"a": time.Now(), forged: time.Now()}}.answer)
		w.startLoki(10, ages...)
		w.send(records(0, 1000, "a", forged), time.Minute)
		w.expect(400, 600)
		w.expectDrained()
		for n := range w.letters {
			if w.taken[n] > 0 {
				w.Fatalf("event %d is both stored and a dead letter", n)
			}
		}
		if w.mostCopies() != 1 {
			w.Error("a stored entry was sent again")
		}
	})
	simulate(t, "the oldest go first, so a new stream has none behind", func(w *world) {
		w.serve(lokiStandIn{w, map[string]time.Time{}}.answer)
		w.startLoki(10, ages...)
		w.send(records(0, 100, "a", "b"), time.Minute)
		w.expect(60, 40)
	})
}

func TestLokisStreamsAreBounded(t *testing.T) {
	simulate(t, "until some are idle", func(w *world) {
		w.serve(lokiStandIn{w, map[string]time.Time{}}.answer)
		w.startLoki(2)
		w.send(records(0, 50, "a", "b", "c", "", strings.Repeat("x", 2049)), 20*time.Minute)
		w.expect(20, 30)
		w.send(records(50, 60, "a"), 20*time.Minute)
		w.send(records(60, 90, "c", "d", "a"), time.Minute)
		w.expect(50, 40)
	})
}

func TestALokiAtFaultMakesNoDeadLetters(t *testing.T) {
	for advice, c := range map[string]struct {
		status int
		body   string
	}{
		"not blocked":           {260, "ingestion blocked for user marker"},
		"has blocked ingestion": {400, "ingestion blocked for user marker"},
		"any proxy":             {200, "<html>marker</html>"},
		"set tenant":            {401, "no org id"},
		"number of streams":     {429, "Maximum active stream limit exceeded"},
		"refuses every event":   {400, "marker"},
		"path, and tenant":      {400, "unsupported path requested: marker"},
	} {
		simulate(t, advice, func(w *world) {
			w.serve(func(reply http.ResponseWriter, _ *http.Request, _ []record) { respond(reply, c.status, c.body) })
			w.startLoki(10)
			w.send(records(0, 100, "a"), 10*time.Minute)
			w.expect(0, 0)
			w.expectTrouble(advice)
		})
	}
}

func TestARunOfOldEntriesHoldsUpNothing(t *testing.T) {
	simulate(t, "with no delivery before it", func(w *world) {
		w.serve(lokiStandIn{w, map[string]time.Time{}}.answer)
		w.startLoki(10, 30*24*time.Hour)
		w.send(records(0, 1000, "a", "b"), time.Second)
		w.expect(0, 1000)
		w.expectDrained()
		w.expectTrouble("")
	})
}
