package e2e_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

// copied leaves out the start of an event that a kill has cut, which the file sink keeps as a line of its own.
func (f *faultTrial) copied() []string {
	return slices.DeleteFunc(f.p.Lines("copy"), func(line string) bool {
		return !strings.HasSuffix(line, "}") && slices.ContainsFunc(f.sent, func(event string) bool { return strings.HasPrefix(event, line) })
	})
}

func (f *faultTrial) deadLetters() (events []string) {
	for _, line := range f.p.Lines(DeadLetters) {
		var letter struct{ Raw string }
		_ = json.Unmarshal([]byte(line), &letter)
		events = append(events, inSentOrder(letter.Raw))
	}
	return Distinct(events)
}

// inSentOrder undoes the shuffling of an event's keys by a protobuf map. Other text stays as it is.
func inSentOrder(raw string) string {
	var event struct {
		N    int    `json:"n"`
		Kind string `json:"kind"`
		Pad  string `json:"pad"`
	}
	err := json.Unmarshal([]byte(raw), &event)
	ordered, _ := json.Marshal(event) // these types always encode
	if err != nil || len(ordered) != len(raw) {
		return raw
	}
	return string(ordered)
}

// fates gives what the spec must deliver, and what it must make dead letters of.
func (f *faultTrial) fates() (want, dead []string) {
	for n, event := range f.sent {
		if n%10 != 0 && n%97 == 0 {
			dead = append(dead, event)
		} else if n%10 != 0 {
			want = append(want, event)
		}
	}
	return want, dead
}

// receivedOrDestroyed gives the events that the sink has, and those that a cut file has taken with it.
func (f *faultTrial) receivedOrDestroyed(want []string) []string {
	destroyed := slices.DeleteFunc(slices.Clone(want), func(event string) bool { return !strings.Contains(f.destroyed, event) })
	return Distinct(append(destroyed, f.to.received()...))
}

func (f *faultTrial) awaitDelivery() {
	want, dead := f.fates()
	defer func() {
		if f.Failed() {
			f.Logf("of %d events, the copy has %d and the sink %d; of %d dead letters, there are %d",
				len(want), len(Distinct(f.copied())), len(f.receivedOrDestroyed(want)), len(dead), len(f.deadLetters()))
		}
	}()
	Await(f, "every event", func() bool {
		time.Sleep(50 * time.Millisecond)
		return len(Distinct(f.copied())) >= len(want) && len(f.deadLetters()) >= len(dead) && len(f.receivedOrDestroyed(want)) >= len(want)
	})
}

// goroutines counts those that run pipec's own code, and all.
type goroutines struct{ ours, all int }

var adminURL = regexp.MustCompile(`msg=admin url=(\S+)`)

func (f *faultTrial) goroutines() (count goroutines) {
	Await(f, "the admin server", func() bool { return adminURL.MatchString(f.run.Log()) })
	status, stacks := request(adminURL.FindStringSubmatch(f.run.Log())[1]+"/debug/pprof/goroutine?debug=2", "")
	if status != http.StatusOK {
		f.Fatal(stacks)
	}
	for stack := range strings.SplitSeq(stacks, "\n\n") {
		count.all++
		if strings.Contains(stack, "pipec/runtime") {
			count.ours++
		}
	}
	return count
}

func (f *faultTrial) check(unharmed goroutines) {
	f.awaitDelivery()
	if f.sink == "syslog" {
		unharmed.ours += 4 // two for each of two connections, which are open only once they have had events
	}
	// Libraries keep idle connections, whose number varies.
	Await(f, fmt.Sprintf("goroutines to fall from %+v to %+v", f.goroutines(), unharmed), func() bool {
		time.Sleep(20 * time.Millisecond)
		now := f.goroutines()
		return now.ours <= unharmed.ours && now.all <= 2*unharmed.all
	})
	f.run.Kill()
	f.run, _ = f.p.StartWithAdmin()
	f.run.Stop()
	want, dead := f.fates()
	EqualUnordered(f, f.receivedOrDestroyed(want), want)
	EqualUnordered(f, f.deadLetters(), dead)
	seen := map[string]bool{}
	firsts := slices.DeleteFunc(f.copied(), func(event string) (isRepeat bool) {
		isRepeat, seen[event] = seen[event], true
		return isRepeat
	})
	EqualUnordered(f, firsts, want)
	if f.source == "file" {
		Equal(f, firsts, want)
	}
}
