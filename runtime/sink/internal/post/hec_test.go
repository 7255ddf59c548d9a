package post_test

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/pipec-dev/pipec/runtime/sink/hec"
)

var asSplunk = habits{firstNumber: 1, takesEarlier: true, status: 400}

func TestWrongIndexesCostOneRequestAndNoRepeats(t *testing.T) {
	for _, h := range allHabits() {
		simulate(t, fmt.Sprint(h), func(w *world) {
			w.serve((&indexer{world: w, habits: h}).answer)
			w.start(newHEC(byClass, false))
			w.send(slices.Concat(records(0, 10, "a"), records(10, 400, wrongClass), records(400, 600, "a", wrongClass)), time.Minute)
			w.expect(110, 490)
			if w.requests > 5 || w.mostCopies() > 1 {
				w.Errorf("it took %d requests, and an event arrived %d times", w.requests, w.mostCopies())
			}
		})
	}
}

func TestNoEventCountsAsAcceptedInARefusedRequest(t *testing.T) {
	for _, h := range allHabits() {
		simulate(t, fmt.Sprint("bad events ", h), func(w *world) {
			w.serve((&indexer{world: w, habits: h}).answer)
			w.start(newHEC(nil, false))
			events := records(0, 60, "a")
			for _, bad := range []int{0, 2, 3, 30, 32, 59} {
				events[bad].IsBad = true
			}
			w.send(events, time.Minute)
			w.expect(54, 6)
			if h.firstNumber >= 0 && w.mostCopies() > 2 {
				w.Errorf("an event arrived %d times", w.mostCopies())
			}
		})
		simulate(t, fmt.Sprint("a deleted index ", h), func(w *world) {
			x := &indexer{world: w, habits: h}
			w.serve(x.answer)
			w.start(newHEC(byClass, false))
			w.send(records(0, 30, "a", "b", "c"), time.Minute)
			w.change(func() { x.missing = []string{"c"} })
			w.send(records(30, 90, "a", "b", "c"), time.Minute)
			w.expect(70, 20)
		})
	}
}

func TestALongRunOfBadEventsCostsLittle(t *testing.T) {
	simulate(t, "code 6", func(w *world) {
		w.serve((&indexer{world: w, habits: asSplunk}).answer)
		w.start(newHEC(nil, false))
		const count, envelopeSize = 400, 50
		events := records(0, count, "a")
		for i := 5; i < count; i++ {
			events[i].IsBad = true
		}
		w.send(events, time.Second)
		w.send(records(count, count+1, "a"), time.Minute)
		w.expect(6, count-5)
		if w.requests > 3*count || w.bytes > 5*count*envelopeSize {
			w.Errorf("it took %d requests and %d bytes", w.requests, w.bytes)
		}
	})
}

func TestA200MustSayThatTheEventsAreTaken(t *testing.T) {
	for _, body := range []string{`{"code":9}`, `{"code":17}`, `{"code":"6"}`, `{"error":"marker"}`, `[]`, `null`, `<html>marker</html>`} {
		simulate(t, body, func(w *world) {
			w.serve(func(reply http.ResponseWriter, _ *http.Request, _ []record) { fmt.Fprint(reply, body) })
			w.start(newHEC(nil, false))
			w.send(records(0, 3, "a"), 3*time.Minute)
			w.expect(0, 0)
			w.expectTrouble("check")
		})
	}
	for _, body := range []string{``, `"OK"`, `{"text":"Success"}`, `{"code":24}`, `{"code":25}`} {
		simulate(t, body, func(w *world) {
			w.serve(func(reply http.ResponseWriter, _ *http.Request, events []record) {
				w.take(events)
				fmt.Fprint(reply, body)
			})
			w.start(newHEC(nil, false))
			w.send(records(0, 3, "a"), time.Second)
			w.expectDrained()
		})
	}
}

// balance takes turns among indexers. If it is sticky, it follows its cookie.
func balance(isSticky bool, indexers ...*indexer) answer {
	turn := 0
	return func(reply http.ResponseWriter, r *http.Request, events []record) {
		cookie, err := r.Cookie("indexer")
		if err == nil {
			chosen, _ := strconv.Atoi(cookie.Value)
			indexers[chosen].answer(reply, r, events)
			return
		}
		turn = (turn + 1) % len(indexers)
		if isSticky {
			http.SetCookie(reply, &http.Cookie{Name: "indexer", Value: strconv.Itoa(turn), Path: "/"})
		}
		indexers[turn].answer(reply, r, events)
	}
}

func TestOneIndexerNeverConfirmsAnothersRequest(t *testing.T) {
	for _, isSticky := range []bool{true, false} {
		simulate(t, fmt.Sprint("sticky ", isSticky), func(w *world) {
			quick := &indexer{world: w, hasAck: true}
			slow := &indexer{world: w, hasAck: true, delay: 10 * time.Second}
			slower := &indexer{world: w, hasAck: true, delay: 20 * time.Second}
			w.serve(balance(isSticky, quick, slow, slower))
			w.start(newHEC(nil, true))
			const count = 3 * 64 // enough for channels to be used again
			for n := range count {
				w.send(records(n, n+1, "a"), 30*time.Second)
			}
			w.expectDrained()
			w.expect(count, 0)
		})
	}
}

func TestPollsCarryTheCookieOfTheirRequest(t *testing.T) {
	simulate(t, "sticky", func(w *world) {
		balancer := balance(true, &indexer{world: w, hasAck: true}, &indexer{world: w, hasAck: true})
		w.serve(func(reply http.ResponseWriter, r *http.Request, events []record) {
			if events == nil && len(r.Cookies()) != 1 {
				w.Errorf("a poll has the cookies %v", r.Cookies())
			}
			balancer(reply, r, events)
		})
		w.start(newHEC(byClass, true))
		w.send(records(0, 9, "a", "b", "c"), 30*time.Millisecond)
		w.expectDrained()
	})
}

func TestARestartedIndexerGetsItsLostRequestsAgain(t *testing.T) {
	simulate(t, "restart", func(w *world) {
		x := &indexer{world: w, hasAck: true}
		posts := 0
		w.serve(func(reply http.ResponseWriter, r *http.Request, events []record) {
			if events != nil {
				posts++
			}
			if events != nil && posts == 2 {
				x.channels = nil // it loses the first request, and counts from 0 again
			}
			x.answer(reply, r, events)
		})
		w.start(newHEC(byClass, true))
		w.send(records(0, 2, "a", "b"), 20*time.Second)
		w.expect(1, 0)
		time.Sleep(20 * time.Second)
		w.expect(2, 0)
		w.expectDrained()
		w.expectTrouble("")
	})
}

func TestIndexingThatSlowsDownCostsOneRepeat(t *testing.T) {
	simulate(t, "slower", func(w *world) {
		x := &indexer{world: w, hasAck: true}
		posts := 0
		w.serve(func(reply http.ResponseWriter, r *http.Request, events []record) {
			if events != nil {
				posts++
			}
			x.answer(reply, r, events)
		})
		w.start(newHEC(nil, true))
		w.send(records(0, 1, "a"), time.Second)
		w.change(func() { x.delay = 3 * time.Minute })
		w.send(records(1, 2, "a"), 2*time.Minute)
		w.expectTrouble("sticky cookies")
		time.Sleep(2 * time.Minute)
		w.send(records(2, 3, "a"), 4*time.Minute)
		w.expect(3, 0)
		w.expectDrained()
		w.change(func() {
			if posts > 4 {
				w.Errorf("3 events took %d requests", posts)
			}
		})
	})
}

func TestChannelsAreUsedAgain(t *testing.T) {
	simulate(t, "one indexer", func(w *world) {
		x := &indexer{world: w, hasAck: true}
		w.serve(x.answer)
		w.start(newHEC(nil, true))
		for n := range 200 {
			w.send(records(n, n+1, "a"), time.Second)
		}
		w.expectDrained()
		if len(x.channels) > 64 || w.requests != 2*200 {
			w.Errorf("it took %d channels and %d requests", len(x.channels), w.requests)
		}
	})
}

func TestTheTimeIsSentInSecondsWhateverItsUnit(t *testing.T) {
	simulate(t, "units", func(w *world) {
		var times []string
		w.serve(func(_ http.ResponseWriter, r *http.Request, events []record) {
			w.take(events)
			body, _ := io.ReadAll(r.Body)
			for line := range strings.Lines(string(body)) {
				_, rest, _ := strings.Cut(line, `"time":`)
				times = append(times, rest)
			}
		})
		w.start(hec.New(hec.Config{URL: address, Time: field("class")}))
		w.send(records(0, 4, "1767225600.25", "1767225600250", "1767225600250000", "1767225600250000000"), time.Second)
		if !slices.Equal(times, slices.Repeat([]string{"1767225600.250000}\n"}, 4)) {
			w.Errorf("the times are %q", times)
		}
	})
}
