// Package packing compresses output in frames, so that a file can be appended to, and mended after a cut.
package packing

import (
	"bytes"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/pipec-dev/pipec/runtime/driver"
)

// Codec is a compression whose frames (members, in gzip) can follow each other in a file.
type Codec struct {
	Name, Ending string
	// seal is an empty frame. It follows every write, so a file's last bytes tell whether it is whole.
	seal string
	// firstBytes has each byte that a file in this codec can start with.
	firstBytes string
	newEncoder func() encoder
	newDecoder func(r io.Reader) (io.ReadCloser, error)
}

// encoder adds one frame to a buffer.
type encoder func(dst *bytes.Buffer, text []byte) error

// The codecs.
var (
	Gzip = &Codec{
		Name: "gzip", Ending: ".gz",
		seal:       "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff\x03\x00\x00\x00\x00\x00\x00\x00\x00\x00",
		firstBytes: "\x1f",
		newEncoder: newGzipEncoder,
		newDecoder: func(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) },
	}
	Zstd = &Codec{
		Name: "zstd", Ending: ".zst",
		seal:       "\x28\xb5\x2f\xfd\x20\x00\x01\x00\x00",
		firstBytes: "\x28\x50", // pzstd starts with a skippable frame
		newEncoder: newZstdEncoder,
		newDecoder: newZstdDecoder,
	}
)

// Choose gives the codec of a name or, if that is empty, of a path's ending. It gives nil for plain text.
func Choose(name, path string) *Codec {
	for _, c := range []*Codec{Gzip, Zstd} {
		if name == c.Name || name == "" && strings.HasSuffix(path, c.Ending) {
			return c
		}
	}
	return nil
}

func newGzipEncoder() encoder {
	w := gzip.NewWriter(nil)
	return func(dst *bytes.Buffer, text []byte) error {
		w.Reset(dst)
		_, err := w.Write(text)
		if err != nil {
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

// Packer compresses for one goroutine.
type Packer struct {
	seal   string
	encode encoder
	buffer bytes.Buffer
}

// NewPacker returns a Packer.
func (c *Codec) NewPacker() *Packer { return &Packer{seal: c.seal, encode: c.newEncoder()} }

// Frame gives a frame, which lasts until the next call.
func (p *Packer) Frame(text []byte) ([]byte, error) {
	p.buffer = *bytes.NewBuffer(driver.Reuse(p.buffer.Bytes()))
	err := p.encode(&p.buffer, text)
	return p.buffer.Bytes(), err
}

// Pack is Frame, with the seal that a file needs after each.
func (p *Packer) Pack(text []byte) ([]byte, error) {
	_, err := p.Frame(text)
	p.buffer.WriteString(p.seal)
	return p.buffer.Bytes(), err
}

// decode copies all that can be read of some frames.
func (c *Codec) decode(dst io.Writer, frames io.Reader) error {
	decoder, err := c.newDecoder(frames)
	if err != nil {
		return err
	}
	defer decoder.Close()
	// The wrapper hides the decoder's WriteTo, which reports no error for a frame that is cut short.
	_, err = io.Copy(dst, struct{ io.Reader }{decoder})
	return err
}
