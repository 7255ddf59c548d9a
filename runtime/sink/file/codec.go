package file

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/pipec-dev/pipec/runtime/flow"
)

// codec is a compression whose frames (members, in gzip) can follow each other in a file.
type codec struct {
	name, ending string
	// seal is an empty frame. It follows every write, so a file's last bytes tell whether it is whole.
	seal string
	// firstBytes are those that a file can start with.
	firstBytes string
	newEncoder func() encoder
	newDecoder func(r io.Reader) (io.ReadCloser, error)
}

// encoder adds one frame to a buffer.
type encoder func(dst *bytes.Buffer, text []byte) error

var codecs = []*codec{
	{
		name: "gzip", ending: ".gz",
		seal:       "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff\x03\x00\x00\x00\x00\x00\x00\x00\x00\x00",
		firstBytes: "\x1f",
		newEncoder: newGzipEncoder,
		newDecoder: func(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) },
	},
	{
		name: "zstd", ending: ".zst",
		seal:       "\x28\xb5\x2f\xfd\x20\x00\x01\x00\x00",
		firstBytes: "\x28\x50", // pzstd starts with a skippable frame
		newEncoder: newZstdEncoder,
		newDecoder: newZstdDecoder,
	},
}

// chooseCodec gives nil for plain text.
func chooseCodec(name string, path flow.Template) (*codec, error) {
	for _, c := range codecs {
		if name == c.name || name == "" && strings.HasSuffix(path[len(path)-1].Text, c.ending) {
			return c, nil
		}
	}
	if name != "" && name != "none" {
		return nil, fmt.Errorf(`compression must be "none", "gzip" or "zstd", not %q`, name)
	}
	return nil, nil
}

func newGzipEncoder() encoder {
	w := gzip.NewWriter(nil)
	return func(dst *bytes.Buffer, text []byte) error {
		w.Reset(dst)
		if _, err := w.Write(text); err != nil {
			return err
		}
		return w.Close()
	}
}

func newZstdEncoder() encoder {
	w, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20))
	return func(dst *bytes.Buffer, text []byte) error {
		if err == nil {
			dst.Write(w.EncodeAll(text, dst.AvailableBuffer()))
		}
		return err
	}
}

func newZstdDecoder(r io.Reader) (io.ReadCloser, error) {
	decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}

// packer compresses for one goroutine.
type packer struct {
	seal   string
	encode encoder
	buffer bytes.Buffer
}

func (c *codec) newPacker() *packer { return &packer{seal: c.seal, encode: c.newEncoder()} }

// pack gives a frame and its seal, which last until the next call.
func (p *packer) pack(text []byte) ([]byte, error) {
	p.buffer.Reset()
	err := p.encode(&p.buffer, text)
	p.buffer.WriteString(p.seal)
	return p.buffer.Bytes(), err
}

// decode copies all that can be read of some frames.
func (c *codec) decode(dst io.Writer, frames io.Reader) error {
	decoder, err := c.newDecoder(frames)
	if err != nil {
		return err
	}
	defer decoder.Close()
	_, err = io.Copy(dst, struct{ io.Reader }{decoder}) // a decoder's own WriteTo takes a cut for the end
	return err
}
