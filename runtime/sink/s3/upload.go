package s3

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/cenkalti/backoff/v5"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/internal/packing"
	"github.com/pipec-dev/pipec/runtime/retry"
)

func (s *Sink) uploadUntilClosed() {
	for o := s.stage.next(); o != nil; o = s.stage.next() {
		if err := s.upload(o); err != nil {
			s.host.Fail(err)
		}
		s.stage.done(o)
	}
}

// content is an object's bytes, which can be read any number of times.
type content struct {
	// key is empty if there are no events.
	key  string
	size int64
	// open gives a reader at the start.
	open    func() io.ReadSeekCloser
	release func()
}

// upload keeps the key across tries and restarts, so that a repeat replaces the object with itself.
func (s *Sink) upload(o *staged) error {
	path := o.file.Path
	var packed content
	err := retry.Forever(context.Background(), s.packing, func() (err error) {
		packed, err = s.packToCopy(path)
		if budget.IsShortage(err) {
			packed, err = packOnDemand(path)
		}
		if err != nil && !budget.IsShortage(err) {
			return backoff.Permanent(err)
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) && o.size == 0 {
		return nil // the disk had no room for its first lines
	} else if err != nil {
		return err
	}
	defer packed.release()
	if packed.key != "" {
		if err := retry.Forever(context.Background(), s.uploading, func() error { return s.put(packed) }); err != nil {
			return err
		}
	}
	return os.Remove(path)
}

func (s *Sink) put(packed content) error {
	const slowestRate = 128 << 10 // bytes a second
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute+time.Duration(packed.size/slowestRate)*time.Second)
	defer cancel()
	body := packed.open()
	defer body.Close()
	_, err := s.client.PutObject(ctx, &s3.PutObjectInput{Bucket: &s.config.Bucket, Key: &packed.key, Body: body, ContentLength: &packed.size})
	return err
}

// packToCopy compresses once, into a file without a name.
func (s *Sink) packToCopy(path string) (content, error) {
	copied, err := os.CreateTemp(s.stage.dir, "upload-")
	if err != nil {
		return content{}, err
	}
	packed := content{release: func() { _ = copied.Close() }}
	err = os.Remove(copied.Name())
	if err == nil {
		packed.key, packed.size, err = pack(copied, path)
	}
	if err != nil {
		packed.release()
	}
	packed.open = func() io.ReadSeekCloser { return section{io.NewSectionReader(copied, 0, packed.size)} }
	return packed, err
}

type section struct{ *io.SectionReader }

func (section) Close() error { return nil }

// packOnDemand compresses anew for each reading. It needs no space, so an upload can free a full disk.
func packOnDemand(path string) (content, error) {
	key, size, err := pack(io.Discard, path)
	open := func() io.ReadSeekCloser { return &repacker{path: path, size: size} }
	return content{key: key, size: size, open: open, release: func() {}}, err
}

// repacker reads a staged file as it is packed. It can seek as far as the SDK needs: to the start and the end.
type repacker struct {
	path string
	size int64

	mu     sync.Mutex
	offset int64
	pipe   *io.PipeReader
}

func (r *repacker) Read(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.offset >= r.size {
		return 0, io.EOF
	}
	if r.pipe == nil {
		var input *io.PipeWriter
		r.pipe, input = io.Pipe()
		go func() {
			_, _, err := pack(input, r.path)
			input.CloseWithError(err)
		}()
	}
	n, err := r.pipe.Read(p)
	r.offset += int64(n)
	return n, err
}

func (r *repacker) Seek(offset int64, whence int) (int64, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	target := offset + [...]int64{io.SeekStart: 0, io.SeekCurrent: r.offset, io.SeekEnd: r.size}[whence]
	if target == r.offset {
		return target, nil
	} else if target != 0 && target != r.size {
		return r.offset, errors.ErrUnsupported
	}
	r.moveTo(target)
	return target, nil
}

func (r *repacker) moveTo(offset int64) {
	if r.pipe != nil {
		_ = r.pipe.Close() // it never fails
		r.pipe = nil
	}
	r.offset = offset
}

func (r *repacker) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.moveTo(r.size)
	return nil
}

const packBufferSize = 256 << 10

// pack writes a staged file's whole lines, and gives its key, or "" if it has none. A cut line was never
// acknowledged.
func pack(dst io.Writer, path string) (key string, size int64, err error) {
	file, err := os.Open(path)
	if err != nil {
		return "", 0, err
	}
	defer file.Close()
	first, err := bufio.NewReader(file).ReadBytes('\n')
	if errors.Is(err, io.EOF) {
		return "", 0, nil
	} else if err != nil {
		return "", 0, err
	}
	var l label
	if json.Unmarshal(first, &l) != nil || l.Version != stagedVersion {
		return "", 0, fmt.Errorf("%s has a format that this program does not know", path)
	}
	start := int64(len(first))
	end, err := endOfLastLine(file)
	if err != nil || end == start {
		return "", 0, err
	}
	counted := &counter{Writer: dst}
	buffered := bufio.NewWriterSize(counted, packBufferSize)
	out := compressor(buffered, l.Key)
	_, err = io.CopyBuffer(struct{ io.Writer }{out}, io.NewSectionReader(file, start, end-start), make([]byte, packBufferSize))
	err = errors.Join(err, out.Close(), buffered.Flush())
	return l.Key, counted.bytes, err
}

func endOfLastLine(file *os.File) (int64, error) {
	end, err := file.Seek(0, io.SeekEnd)
	block := make([]byte, 4<<10)
	for err == nil && end > 0 {
		start := max(end-int64(len(block)), 0)
		_, err = file.ReadAt(block[:end-start], start)
		if last := bytes.LastIndexByte(block[:end-start], '\n'); last >= 0 {
			return start + int64(last) + 1, err
		}
		end = start
	}
	return 0, err
}

type counter struct {
	io.Writer
	bytes int64
}

func (c *counter) Write(p []byte) (int, error) {
	n, err := c.Writer.Write(p)
	c.bytes += int64(n)
	return n, err
}

type plain struct{ io.Writer }

func (plain) Close() error { return nil }

func compressor(dst io.Writer, key string) io.WriteCloser {
	switch packing.Choose("", key) {
	case packing.Gzip:
		return gzip.NewWriter(dst)
	case packing.Zstd:
		encoder, _ := zstd.NewWriter(dst, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(2<<20)) // the options are valid
		return encoder
	}
	return plain{dst}
}
