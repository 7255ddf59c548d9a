package admin

import (
	"cmp"
	"net/http"
	"runtime/pprof"
	"strconv"
	"time"
)

const defaultProfileSeconds = 30

// profile answers `go tool pprof`. It does not use net/http/pprof, which would make every program larger.
func profile(w http.ResponseWriter, r *http.Request) {
	number := func(parameter string) int {
		n, _ := strconv.Atoi(r.URL.Query().Get(parameter)) // absent is 0
		return n
	}
	name := r.PathValue("name")
	if snapshot := pprof.Lookup(name); snapshot != nil {
		_ = snapshot.WriteTo(w, number("debug")) // only the client can fail
		return
	}
	if name != "profile" {
		http.Error(w, "there is no such profile: ask for profile, heap, allocs or goroutine", http.StatusNotFound)
		return
	}
	err := pprof.StartCPUProfile(w)
	if err != nil {
		http.Error(w, err.Error(), http.StatusConflict)
		return
	}
	defer pprof.StopCPUProfile()
	select {
	case <-r.Context().Done():
	case <-time.After(time.Duration(cmp.Or(number("seconds"), defaultProfileSeconds)) * time.Second):
	}
}
