package admin

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/pipec-dev/pipec/runtime/flow"
)

// MissedPrefix starts a line in a tap's output that is not an event. The rest of the line is the number of events that
// the tap has skipped there.
const MissedPrefix = "missed "

// tap streams a component's events, one on each line, until the client goes away. A topic needs no "topics." prefix.
func (s *server) tap(w http.ResponseWriter, r *http.Request) {
	tap := s.graph.Tap("topics." + r.PathValue("name"))
	if tap == nil {
		tap = s.graph.Tap(r.PathValue("name"))
	}
	if tap == nil {
		http.Error(w, "there is no such topic: tap one of "+strings.Join(s.tapNames(), ", "), http.StatusNotFound)
		return
	}
	defer tap.Close()
	w.Header().Set("Content-Type", "application/x-ndjson")
	controller := http.NewResponseController(w)
	var lines []byte
	for {
		err := controller.Flush()
		if err != nil {
			return
		}
		select {
		case <-r.Context().Done():
			return
		case <-tap.Ready:
		}
		var missed int
		lines, missed = tap.Take(lines)
		if missed > 0 {
			lines = fmt.Appendf(lines, "%s%d\n", MissedPrefix, missed)
		}
		_, _ = w.Write(lines) // the next flush reports any error
	}
}

func (s *server) tapNames() []string {
	names := []string{flow.LettersName}
	for _, c := range s.graph.Status().Components {
		kind, name, _ := strings.Cut(c.Name, ".")
		switch kind {
		case "topics":
			names = append(names, name)
		case "sources", "sinks":
			names = append(names, c.Name)
		}
	}
	return inNaturalOrder(names)
}
