package post

import (
	"bytes"
	"io"
	"sync"
)

// loan is a request body that reads the caller's memory without a copy. After an early reply or an error, net/http may
// go on reading after Post has returned, when the caller reuses that memory. So loans.end copies whatever is unread.
type loan struct {
	mu     sync.Mutex
	unread []byte
}

func (l *loan) Read(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.unread) == 0 {
		return 0, io.EOF
	}
	n := copy(p, l.unread)
	l.unread = l.unread[n:]
	return n, nil
}

// loans gives a loan for each time that the transport sends a body.
type loans struct {
	body []byte
	all  []*loan
}

// open is a request's GetBody.
func (l *loans) open() (io.ReadCloser, error) {
	opened := &loan{unread: l.body}
	l.all = append(l.all, opened)
	return io.NopCloser(opened), nil
}

// end gives the memory back to the caller.
func (l *loans) end() {
	for _, each := range l.all {
		each.mu.Lock()
		each.unread = bytes.Clone(each.unread)
		each.mu.Unlock()
	}
}
