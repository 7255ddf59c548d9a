package s3

import (
	"bufio"
	"cmp"
	"crypto/md5"
	"encoding/base64"
	"errors"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/column"
	"github.com/pipec-dev/pipec/runtime/internal/packing"
	"github.com/pipec-dev/pipec/runtime/sink/internal/stage"
)

// packer turns staged files into objects.
type packer struct {
	// compression is empty for the format's default.
	compression string
	// writeParquet is nil if the format is NDJSON.
	writeParquet ParquetWriter
	event        column.Column
}

// keyEnding gives the ending of the objects that are staged from now on.
func (p packer) keyEnding() string {
	if p.writeParquet != nil {
		return stage.ParquetEnding
	}
	codec := packing.Choose(cmp.Or(p.compression, "gzip"), "")
	if codec == nil {
		return ".ndjson"
	}
	return ".ndjson" + codec.Ending
}

// summary is what S3 must be told of an object before its bytes.
type summary struct {
	// key is empty if there are no events.
	key  string
	size int64
	// md5 is in base64.
	md5 string
}

// content is an object's bytes, which can be read any number of times.
type content struct {
	summary
	// open gives a reader at the start.
	open    func() io.ReadSeekCloser
	release func()
}

// contentOf encodes and compresses an object. An upload needs the size and the checksum before the bytes, so the object
// is either packed into a temporary file, or packed twice. The file is used only if the disk has plenty of room.
func (p packer) contentOf(s *stage.Stage, o *stage.Object) (content, error) {
	const margin = 64 << 20
	isPlain := p.compression == "none" && p.writeParquet == nil
	if isPlain || s.FreeSpace() < uploaders*o.Size()+margin {
		return p.packOnDemand(o.Path())
	}
	packed, err := p.packToCopy(s.Dir(), o.Path())
	if budget.IsShortage(err) {
		return p.packOnDemand(o.Path())
	}
	return packed, err
}

// packToCopy compresses once, into a file without a name.
func (p packer) packToCopy(dir, path string) (content, error) {
	copied, err := os.CreateTemp(dir, "upload-")
	if err != nil {
		return content{}, err
	}
	packed := content{release: func() { _ = copied.Close() }}
	err = os.Remove(copied.Name())
	if err == nil {
		packed.summary, err = p.summarize(copied, path)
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
func (p packer) packOnDemand(path string) (content, error) {
	packed, err := p.summarize(io.Discard, path)
	open := func() io.ReadSeekCloser { return &repacker{packer: p, path: path, size: packed.size} }
	return content{summary: packed, open: open, release: func() {}}, err
}

// repacker reads a staged file as it is packed. It can seek as far as the SDK needs: to the start and the end.
type repacker struct {
	packer packer
	path   string
	size   int64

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
			_, _, err := r.packer.pack(input, r.path)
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
	target := offset
	switch whence {
	case io.SeekCurrent:
		target += r.offset
	case io.SeekEnd:
		target += r.size
	}
	if target == r.offset {
		return target, nil
	}
	if target != 0 && target != r.size {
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

// summarize is pack, with a checksum. Object Lock demands one, and MD5 is the one that every compatible store knows.
func (p packer) summarize(dst io.Writer, path string) (summary, error) {
	checksum := md5.New()
	key, size, err := p.pack(io.MultiWriter(dst, checksum), path)
	return summary{key: key, size: size, md5: base64.StdEncoding.EncodeToString(checksum.Sum(nil))}, err
}

// pack writes a staged file's lines in the format that its key names. It gives the key, or "" if there are no lines.
func (p packer) pack(dst io.Writer, path string) (key string, size int64, err error) {
	counted := &counter{Writer: dst}
	buffered := bufio.NewWriterSize(counted, packBufferSize)
	err = stage.Read(path, func(stagedKey string, lines io.Reader) error {
		key = stagedKey
		name, isParquet := strings.CutSuffix(key, stage.ParquetEnding)
		if isParquet && p.writeParquet != nil {
			return p.writeParquet(buffered, lines, p.event, p.compression)
		}
		if isParquet {
			// The spec has changed to NDJSON since these lines were staged.
			key = name + p.keyEnding()
		}
		out := compressor(buffered, key)
		// The wrapper hides the compressor's ReadFrom, so that the copy uses this buffer.
		_, err := io.CopyBuffer(struct{ io.Writer }{out}, lines, make([]byte, packBufferSize))
		return errors.Join(err, out.Close())
	})
	err = errors.Join(err, buffered.Flush())
	return key, counted.bytes, err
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
