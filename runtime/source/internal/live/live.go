// Package live reads input that cannot be read twice, such as a pipe or a terminal. Every byte that it takes
// comes out, as an event or as a dead letter.
package live

import (
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/unpack"
)

// grace is how long the record in progress may take to arrive, once the program is stopping.
const grace = time.Second

// Read gives the file to the stream, until the file or ctx ends.
func Read(ctx context.Context, stream driver.Stream, file *os.File) error {
	input, err := newInput(ctx, file)
	if err != nil {
		return err
	}
	defer input.close()
	text := unpack.NewLiveReader(input)
	defer func() { _ = text.Close() }()
	input.due = func() time.Time {
		if text.Kind() != unpack.Plain {
			return time.Time{} // a decompressor takes a read without bytes for a fault
		}
		return stream.Due()
	}

	// The input stops by itself, so that what a decompressor still holds comes out too.
	uncancelled := context.WithoutCancel(ctx)
	err = stream.ReadAll(uncancelled, text)
	damage, damaged := errors.AsType[*unpack.DamageError](err)
	switch {
	case damaged:
		stream.Abort(damage.Error())
	case errors.Is(err, errStopped):
		stream.Flush()
		if text.Kind() == unpack.Plain {
			finishRecord(uncancelled, stream, input)
		}
		if stream.HoldsFragment() {
			stream.Abort("the program was stopped in the middle of this record")
		}
	case err != nil:
		stream.Flush()
		if stream.HoldsFragment() {
			stream.Abort("the input failed in the middle of this record")
		}
		return err
	}
	return nil
}

// finishRecord reads line by line until the record is whole. The end of the input does not make it so: the
// signal that stops this program may have cut the writer short.
func finishRecord(ctx context.Context, stream driver.Stream, input *input) {
	deadline := time.Now().Add(grace)
	for stream.HoldsFragment() {
		err := stream.ReadSome(ctx, restOfLine{input, deadline})
		if err != nil {
			return
		}
		stream.Flush()
		if stream.HoldsFragment() {
			// In UTF-16, a line feed may have one more byte.
			_ = stream.ReadSome(ctx, io.LimitReader(restOfLine{input, deadline}, 1)) // the next round meets any error again
			stream.Flush()
		}
	}
}

// restOfLine reads a byte at a time, so that the next reader of the input starts on a whole line.
type restOfLine struct {
	input    *input
	deadline time.Time
}

func (r restOfLine) Read(p []byte) (int, error) {
	for n := range p {
		_, err := r.input.readBefore(r.deadline, p[n:n+1])
		if err != nil {
			return n, errStopped
		}
		if p[n] == '\n' {
			return n + 1, io.EOF
		}
	}
	return len(p), nil
}
