package flow

import (
	"errors"
	"io"
	"math/bits"
	"sync"
	"time"

	"github.com/pipec-dev/pipec/runtime/lex"
)

// ErrTooLarge means that a body is over limits.request_size.
var ErrTooLarge = errors.New("larger than limits.request_size")

// ErrNoRoom means that the events in flight leave no memory for a body.
var ErrNoRoom = errors.New("limits.memory is used up")

// Body is a request's bytes, which count against limits.memory from the moment that they are read.
type Body struct {
	bytes  []byte
	budget *budget
	// partial says that it is not yet admitted, so that waiting will not free it.
	partial bool
}

const (
	smallestBody = 1 << 10
	// largestPooled is the size class from which the collector gets a body back.
	largestPooled = 24
)

// bodies has a pool for each power of two.
var bodies [largestPooled]sync.Pool

// ReadBody reads all of r, which is expected to have about size bytes. It gives ErrNoRoom if there is no
// memory by the deadline.
func (in *Intake) ReadBody(r io.Reader, size int, deadline time.Time) (*Body, error) {
	g := in.component.graph
	b := &Body{budget: g.budget, partial: true}
	// What a sender announces is believed only so far.
	err := b.grow(min(size+1, 4*chunkSize), deadline)
	for err == nil {
		var n int
		n, err = r.Read(b.bytes[len(b.bytes):cap(b.bytes)])
		if b.bytes = b.bytes[:len(b.bytes)+n]; len(b.bytes) > g.Limits.RequestSize {
			err = ErrTooLarge
		} else if err == nil && len(b.bytes) == cap(b.bytes) {
			err = b.grow(min(2*cap(b.bytes), g.Limits.RequestSize+1), deadline)
		}
	}
	if !errors.Is(err, io.EOF) {
		b.Free()
		return nil, err
	}
	b.partial = false
	b.budget.admit(b)
	return b, nil
}

func (b *Body) grow(size int, deadline time.Time) error {
	class := bits.Len(uint(max(size, smallestBody) - 1))
	if class < largestPooled {
		size = 1 << class
	}
	if !b.budget.reserve(b, size, deadline) {
		return ErrNoRoom
	}
	var pooled *[]byte
	if class < largestPooled {
		pooled, _ = bodies[class].Get().(*[]byte)
	}
	if pooled == nil {
		pooled = new(make([]byte, 0, size))
	}
	larger := append(*pooled, b.bytes...)
	b.recycle()
	b.bytes = larger
	return nil
}

func (b *Body) recycle() {
	size := cap(b.bytes)
	if b.budget.add(-size); b.partial {
		b.budget.partial.Add(-int64(size))
	}
	if class := bits.Len(uint(size - 1)); size > 0 && class < largestPooled {
		poison(b.bytes)
		bodies[class].Put(new(b.bytes[:0]))
	}
	b.bytes = nil
}

// Text gives the bytes, which last until the Body is freed.
func (b *Body) Text() string { return lex.View(b.bytes) }

// Free is for a Body that is never submitted.
func (b *Body) Free() {
	b.recycle()
	b.budget.favoured.CompareAndSwap(b, nil)
}
