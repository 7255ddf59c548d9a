package push

import (
	"context"
	"errors"
	"io"
	"math/bits"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/internal/poison"
)

var (
	errTooLarge = errors.New("larger than limits.request_size")
	errNoRoom   = errors.New("limits.memory is used up")
)

const (
	// A body's first buffer has firstRead bytes when memory is tight. Otherwise it has the announced size, up to
	// spareRead: a sender that announces more than it sends must not tie up the budget.
	firstRead = 4 << 10
	spareRead = 256 << 10
	// Buffers of up to 1<<largestPooled bytes are reused.
	smallestPooled = 10
	largestPooled  = 22
	// maxWaiting is how many of a listener's requests may wait for memory. Each has buffers outside the budget.
	maxWaiting = 256
)

// buffers has a pool for each power of two.
var buffers [largestPooled + 1]sync.Pool

// body is a request's bytes, which count against limits.memory as they arrive.
type body struct {
	bytes []byte
	claim *budget.Claim
	// decoder is the memory of the decompressors, which the claim covers too.
	decoder int
	// waiting counts the listener's requests that wait for memory, and waited is how long this one has.
	waiting *atomic.Int32
	waited  time.Duration
}

// readFrom reads all of r, which is announced to have this size, or 0 if that is not known.
func (b *body) readFrom(r io.Reader, announced, limit int) error {
	err := b.begin(announced)
	if err != nil {
		return err
	}
	for {
		n, err := r.Read(b.bytes[len(b.bytes):cap(b.bytes)])
		b.bytes = b.bytes[:len(b.bytes)+n]
		switch {
		case len(b.bytes) > limit:
			return errTooLarge
		case errors.Is(err, io.EOF):
			b.claim.Complete()
			return nil
		case err == nil && len(b.bytes) == cap(b.bytes):
			err = b.grow(nextSize(len(b.bytes), announced, limit))
		}
		if err != nil {
			return err
		}
	}
}

// begin makes the first buffer. Like nextSize, it allows one byte more than is announced, so that the read which
// finds the end needs no larger buffer.
func (b *body) begin(announced int) error {
	generous := roundUp(min(max(announced+1, firstRead), spareRead))
	isSpare := b.claim.GrowIfSpare(generous)
	if isSpare {
		b.moveTo(generous)
		return nil
	}
	return b.grow(min(announced+1, firstRead))
}

// nextSize gives the size to grow a full buffer to: double, or the announced size once a quarter of it has arrived.
func nextSize(arrived, announced, limit int) int {
	if announced >= arrived && announced <= 4*arrived {
		return announced + 1
	}
	if 2*arrived >= limit {
		return limit + 1
	}
	return 2 * arrived
}

// sizeClass gives the index of the pool for a size.
func sizeClass(size int) int { return max(bits.Len(uint(size-1)), smallestPooled) }

func roundUp(size int) int {
	if class := sizeClass(size); class <= largestPooled {
		return 1 << class
	}
	return size
}

func (b *body) grow(size int) error {
	size = roundUp(size)
	err := b.reserve(size + b.decoder)
	if err != nil {
		return err
	}
	b.moveTo(size)
	return nil
}

// addDecoder counts the memory of a decompressor.
func (b *body) addDecoder(size int) error {
	b.decoder += size
	return b.reserve(cap(b.bytes) + b.decoder)
}

// reserve raises the claim to a size. It waits for memory, but for no longer than patience over the whole body.
func (b *body) reserve(size int) error {
	isGrown := b.claim.TryGrow(size)
	if isGrown {
		return nil
	}
	waiting := b.waiting.Add(1)
	defer b.waiting.Add(-1)
	if waiting > maxWaiting {
		return errNoRoom
	}
	start := time.Now()
	ctx, cancel := context.WithTimeout(context.Background(), patience-b.waited)
	defer cancel()
	err := b.claim.Grow(ctx, size)
	if err != nil {
		return errNoRoom
	}
	b.waited += time.Since(start)
	return nil
}

// moveTo copies the bytes into a buffer of a size that the claim already covers.
func (b *body) moveTo(size int) {
	var pooled *[]byte
	if class := sizeClass(size); class <= largestPooled {
		pooled, _ = buffers[class].Get().(*[]byte)
	}
	if pooled == nil {
		pooled = new(make([]byte, 0, size))
	}
	larger := append(*pooled, b.bytes...)
	b.recycle()
	b.bytes = larger
}

func (b *body) recycle() {
	if class := sizeClass(cap(b.bytes)); b.bytes != nil && class <= largestPooled {
		poison.Spoil(b.bytes)
		buffers[class].Put(new(b.bytes[:0]))
	}
	b.bytes = nil
}

func (b *body) free() {
	b.recycle()
	b.claim.Release()
}
