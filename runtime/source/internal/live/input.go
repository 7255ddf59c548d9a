package live

import (
	"context"
	"errors"
	"io"
	"os"
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

var errStopped = errors.New("reading was stopped")

// input makes reads interruptible by waiting before each. The descriptor may be shared with a shell, so its
// blocking mode is not ours to change.
type input struct {
	ctx context.Context //nolint:containedctx // io.Reader has no place for it
	fd  int
	// alarm is a pipe's end that becomes readable when ctx ends.
	alarm   int
	release func()
	// due gives the time from which Read returns no bytes and no error, in place of waiting on. It is zero if Read may
	// wait for ever.
	due func() time.Time
}

func newInput(ctx context.Context, file *os.File) (*input, error) {
	fd, err := descriptor(file)
	if err != nil {
		return nil, err
	}
	alarm, ring, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	enlargePipe(fd)
	stop := context.AfterFunc(ctx, func() { _ = ring.Close() })
	return &input{ctx: ctx, fd: fd, alarm: int(alarm.Fd()), release: func() {
		stop()
		_ = ring.Close()
		_ = alarm.Close()
		runtime.KeepAlive(file)
	}}, nil
}

// descriptor gives a file's descriptor. File.Fd would do so too, but may change the blocking mode.
func descriptor(file *os.File) (fd int, err error) {
	raw, err := file.SyscallConn()
	if err == nil {
		err = raw.Control(func(number uintptr) { fd = int(number) })
	}
	return fd, err
}

func (in *input) close() { in.release() }

// Read gives errStopped once ctx has ended.
func (in *input) Read(p []byte) (int, error) {
	for in.ctx.Err() == nil {
		patience := forever
		due := in.due()
		if !due.IsZero() {
			patience = max(time.Until(due), 0)
		}
		n, err := in.tryRead(p, patience, in.fd, in.alarm)
		if errors.Is(err, io.EOF) && in.ctx.Err() != nil {
			break
		}
		if n > 0 || err != nil || !due.IsZero() && time.Until(due) <= 0 {
			return n, err
		}
	}
	return 0, errStopped
}

func (in *input) readBefore(deadline time.Time, p []byte) (int, error) {
	for left := time.Until(deadline); left > 0; left = time.Until(deadline) {
		n, err := in.tryRead(p, left, in.fd)
		if n > 0 || err != nil {
			return n, err
		}
	}
	return 0, errStopped
}

// tryRead waits for any of the descriptors, and reads the first if that is ready.
func (in *input) tryRead(p []byte, timeout time.Duration, fds ...int) (n int, err error) {
	ready, err := awaitReadable(timeout, fds)
	if ready {
		n, err = unix.Read(in.fd, p)
		if n == 0 && err == nil {
			return 0, io.EOF
		}
	}
	if errors.Is(err, unix.EINTR) || errors.Is(err, unix.EAGAIN) {
		return 0, nil
	}
	return max(n, 0), err
}
