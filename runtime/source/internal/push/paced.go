package push

import (
	"io"
	"net/http"
	"sync"
	"time"
)

const (
	// A body may fall silent for stallTimeout, and take bodyTimeout in all.
	stallTimeout = 15 * time.Second
	bodyTimeout  = 5 * time.Minute
	// stopGrace is how long a body that is on its way gets, once the program is stopping.
	stopGrace = 2 * time.Second
)

// pacedBody gives up on a sender that falls silent.
type pacedBody struct {
	io.Reader
	mu sync.Mutex
	// controller is nil once the body is read.
	controller *http.ResponseController
	end        time.Time
	isCutShort bool
}

func (b *pacedBody) Read(p []byte) (int, error) {
	b.mu.Lock()
	b.allow(stallTimeout)
	b.mu.Unlock()
	return b.Reader.Read(p)
}

// allow lets the next read wait for so long, but not past the body's end time.
func (b *pacedBody) allow(wait time.Duration) {
	if b.controller != nil {
		_ = b.controller.SetReadDeadline(time.Now().Add(min(wait, time.Until(b.end)))) // the server supports it
	}
}

// endIn moves the body's deadline forward, because the program is stopping or needs the memory. The sender is then
// told to try again.
func (b *pacedBody) endIn(grace time.Duration) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.isCutShort = true
	b.end = time.Now().Add(grace)
	b.allow(grace)
}

// finish ends the pacing, and reports whether endIn was called.
func (b *pacedBody) finish() (wasCutShort bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.controller = nil
	return b.isCutShort
}
