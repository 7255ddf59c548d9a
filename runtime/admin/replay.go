package admin

import (
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/pipec-dev/pipec/runtime/sink/deadletters"
)

// ReplayHeader must be in a request to /replay, with any value. This keeps web pages from starting a replay: a form
// cannot send the header, and a script may only if the server allows it through CORS, which this one never does.
const ReplayHeader = "Pipec-Replay"

// replay answers with a replay.Summary on a line each second. The last is final.
func (s *server) replay(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get(ReplayHeader) == "" || r.Header.Get("Origin") != "" {
		http.Error(w, "this needs the header "+ReplayHeader+", and answers no web page: use pipec replay", http.StatusForbidden)
		return
	}
	pass, err := s.Replayer.Start(r.Context())
	if errors.Is(err, deadletters.ErrBusy) {
		http.Error(w, err.Error(), http.StatusConflict)
		return
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/x-ndjson")
	controller := http.NewResponseController(w)
	for {
		err := controller.Flush()
		if err != nil {
			return
		}
		select {
		case <-r.Context().Done():
			return
		case <-pass.Done:
		case <-time.After(time.Second):
		}
		summary := pass.Summary()
		_ = json.NewEncoder(w).Encode(summary) // the next flush reports any error
		if summary.IsFinal {
			return
		}
	}
}
