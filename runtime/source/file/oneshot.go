package file

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync/atomic"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/source/internal/content"
	"github.com/pipec-dev/pipec/runtime/source/internal/find"
	"github.com/pipec-dev/pipec/runtime/source/internal/live"
	"github.com/pipec-dev/pipec/runtime/unpack"
)

// oneShot reads the files that match at start-up. It keeps nothing across restarts.
type oneShot struct {
	patterns []string
	exclude  find.Exclusions
	host     *driver.Host
	inputs   []input
	// size is the total size of the files, and done how many of those bytes have been read.
	size int64
	done atomic.Int64
}

// input is a file to read, or a path with the reason why it cannot be.
type input struct {
	path      string
	isRegular bool
	err       error
}

func (o *oneShot) Open(c *driver.Host) error {
	o.host = c
	listed, failed := map[content.Identity]bool{}, map[string]bool{}
	problems := []error{o.exclude.Check()}
	for _, pattern := range o.patterns {
		err := find.CheckPattern(pattern)
		if err == nil {
			err = o.list(pattern, listed, failed)
		}
		problems = append(problems, err)
	}
	c.Gauge("input_bytes", func() int64 { return o.size })
	c.Gauge("input_read_bytes", o.done.Load)
	return errors.Join(problems...)
}

// list adds a pattern's files to the inputs. It is an error if there are none.
func (o *oneShot) list(pattern string, listed map[content.Identity]bool, failed map[string]bool) error {
	noMatch := fmt.Errorf("no file matches %q", pattern)
	problem := noMatch
	fail := func(path string, err error) {
		problem = fmt.Errorf("%w: %s: %w", noMatch, path, find.Cause(err))
		if !failed[path] {
			failed[path] = true
			o.inputs = append(o.inputs, input{path: path, err: err})
		}
	}
	found := false
	finder := find.New(o.host.State.Path, fail)
	for _, path := range finder.Expand(pattern) {
		if o.exclude.Match(path) {
			found = true // the pattern is no mistake
			continue
		}
		info, err := finder.Inspect(path)
		switch {
		case errors.Is(err, find.ErrInStateFolder):
			problem = fmt.Errorf("%w: %s %w", noMatch, path, err)
		case err != nil:
			fail(path, err)
		case path == pattern || info.Mode().IsRegular() || info.Mode()&fs.ModeNamedPipe != 0:
			found = true
			if !listed[content.Identify(info)] {
				listed[content.Identify(info)] = true
				o.size += info.Size()
				o.inputs = append(o.inputs, input{path: path, isRegular: info.Mode().IsRegular()})
			}
		}
	}
	if found {
		return nil
	}
	return problem
}

func (o *oneShot) Run(ctx context.Context, in driver.Intake) error {
	driver.ReadEach(ctx, in, o.inputs, func(reader driver.Reader, file input) { o.read(ctx, reader, file) })
	return nil
}

// read makes a dead letter of a file that fails, so that the others go on and the exit status tells.
func (o *oneShot) read(ctx context.Context, reader driver.Reader, in input) {
	stream := reader.Open(originOf(in.path))
	if stream == nil {
		return
	}
	err := in.err
	switch {
	case err != nil:
	case in.isRegular:
		err = o.readRegular(ctx, stream, in.path)
	default:
		err = readLive(ctx, stream, in.path)
	}
	damage, isDamaged := errors.AsType[*unpack.DamageError](err)
	if isDamaged {
		stream.Abort(damage.Error())
	} else if err != nil && !errors.Is(err, ctx.Err()) {
		o.host.Log.Error("cannot read a file", "path", in.path, "error", find.Cause(err))
		stream.Abort("cannot be read: " + find.Cause(err).Error())
	}
}

func (o *oneShot) readRegular(ctx context.Context, stream driver.Stream, path string) error {
	file, err := content.OpenBlocking(path)
	if err != nil {
		return err
	}
	text := unpack.NewReader(counting{file, &o.done})
	defer func() {
		_ = text.Close()
		_ = file.Close()
	}()
	return stream.ReadAll(ctx, text)
}

func readLive(ctx context.Context, stream driver.Stream, path string) error {
	if path == "/dev/stdin" {
		// Linux cannot open it by name when it is a socket.
		return live.Read(ctx, stream, os.Stdin)
	}
	// Opening a FIFO waits for a writer, and nothing interrupts that.
	var file *os.File
	opened := make(chan error)
	go func() {
		var err error
		file, err = content.OpenBlocking(path)
		select {
		case opened <- err:
		case <-ctx.Done():
			_ = file.Close()
		}
	}()
	select {
	case <-ctx.Done():
		return nil
	case err := <-opened:
		if err != nil {
			return err
		}
	}
	defer func() { _ = file.Close() }()
	return live.Read(ctx, stream, file)
}

// counting adds what is read to a count.
type counting struct {
	io.Reader
	count *atomic.Int64
}

func (c counting) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.count.Add(int64(n))
	return n, err
}
