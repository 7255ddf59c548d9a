// Package unpack undoes gzip, zstd and UTF-16, which it knows by their first bytes.
package unpack

import (
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxDepth is how many layers of compression are undone.
const maxDepth = 4

// ErrTooLarge says that a layer between two decompressors is over the limit of a counted Reader.
var ErrTooLarge = errors.New("a layer of compression is too large")

var errTooDeep = errors.New("too many layers")

// Reader gives an input's text, in which the byte-order mark of UTF-16 has become that of UTF-8. Its errors are
// the input's own, or a *DamageError. Everything before an error is read first.
type Reader struct {
	// text is what Read reads. Until decided is set, each layer of packing that is found wraps it in a decoder.
	text    io.Reader
	decided bool
	// live says that the input may fall silent, so that no Read may wait for more than it needs.
	live bool
	kind Kind
	// dropsMark leaves out the byte-order mark of UTF-16.
	dropsMark bool
	// utf16Mark is the UTF-16 byte-order mark that was found, if any.
	utf16Mark string
	// archives has a decompressor for each layer, from the outermost on.
	archives []*archive
	// limit, if not 0, bounds the size of each compressed layer inside another. The caller bounds the final text.
	limit int
	// count, if not nil, hears of the memory that a decompressor is about to take.
	count func(bytes int) error
}

// NewReader unpacks a file, an object or a request body. It reads nothing before the first Read, and
// plain text goes straight into the caller's buffer.
func NewReader(input io.Reader) *Reader { return &Reader{text: input} }

// NewCountedReader is NewReader for one of many inputs at a time. It asks count before a decompressor takes
// memory, and fails with its error. It gives ErrTooLarge if an inner layer of compression has more than limit bytes.
func NewCountedReader(input io.Reader, limit int, count func(bytes int) error) *Reader {
	return &Reader{text: input, limit: limit, count: count}
}

// NewLiveReader is NewReader for a pipe: it gives what has arrived, and does not try to fill the buffer.
func NewLiveReader(input io.Reader) *Reader { return &Reader{text: input, live: true} }

// WithoutUTF16Mark makes the Reader leave out the byte-order mark of UTF-16, and gives it. It must come before any Read.
func (r *Reader) WithoutUTF16Mark() *Reader {
	r.dropsMark = true
	return r
}

// Kind gives the input's outermost packing, once a Read has found it.
func (r *Reader) Kind() Kind { return r.kind }

// UTF16Mark gives the byte-order mark of a text in UTF-16, once a Read has found it, and otherwise "".
func (r *Reader) UTF16Mark() string { return r.utf16Mark }

// Read implements io.Reader.
func (r *Reader) Read(p []byte) (int, error) {
	for !r.decided && len(p) > 0 {
		head := p
		if len(p) < LongestMagic {
			head = make([]byte, LongestMagic)
		}
		n, kind, err := sniff(r.text, head)
		if r.kind == Undecided {
			r.kind = kind
		}
		if kind == Plain && len(p) >= LongestMagic {
			r.decided = true
			return n, err
		}
		r.unwrap(kind, bytes.Clone(head[:n]), err)
	}
	return r.text.Read(p)
}

// sniff reads just until the bytes decide the Kind.
func sniff(input io.Reader, head []byte) (n int, kind Kind, err error) {
	for kind == Undecided && err == nil {
		var more int
		more, err = input.Read(head[n:])
		n += more
		kind = Detect(head[:n])
	}
	if kind == Undecided {
		kind = Plain // the input has ended inside what could have been a magic number
	}
	return n, kind, err
}

// unwrap puts the sniffed bytes back, and adds their decoder.
func (r *Reader) unwrap(kind Kind, head []byte, err error) {
	if err != nil {
		r.text = failing{err}
	}
	r.text = io.MultiReader(bytes.NewReader(head), r.text)
	switch {
	case kind.IsCompressed() && len(r.archives) == maxDepth:
		r.text = failing{&DamageError{kind, errTooDeep}}
	case kind.IsCompressed():
		if r.limit > 0 && r.archives != nil {
			r.text = &bounded{r.text, r.limit}
		}
		// An archive may hold another, or UTF-16, so its content is sniffed too.
		opened := openArchive(kind, r.text, r.live, r.count)
		r.archives = append(r.archives, opened)
		r.text = opened
		return
	case kind == UTF16:
		r.utf16Mark = string(head[:len(BigEndianMark)])
		r.text = transform.NewReader(r.text, r.utf16Decoder(head))
		if !r.live {
			r.text = filling{r.text}
		}
	}
	r.decided = true
}

// utf16Decoder gives the decoder for a text that starts with head, and so with its byte-order mark.
func (r *Reader) utf16Decoder(head []byte) transform.Transformer {
	order := unicode.LittleEndian
	mark := unicode.IgnoreBOM
	if head[0] == BigEndianMark[0] {
		order = unicode.BigEndian
	}
	if r.dropsMark {
		mark = unicode.ExpectBOM
	}
	return unicode.UTF16(order, mark).NewDecoder()
}

// Close frees the decoders for the next input. It leaves the input open, and never fails.
func (r *Reader) Close() error {
	for _, opened := range r.archives {
		opened.release()
	}
	r.text = failing{io.ErrClosedPipe}
	r.decided = true
	r.archives = nil
	return nil
}

// bounded fails once more than left bytes have been read.
type bounded struct {
	input io.Reader
	left  int
}

func (b *bounded) Read(p []byte) (int, error) {
	n, err := b.input.Read(p)
	b.left -= n
	if b.left < 0 {
		return 0, ErrTooLarge
	}
	return n, err
}

type failing struct{ err error }

func (f failing) Read([]byte) (int, error) { return 0, f.err }

// filling fills the buffer, where a decoder would give a few kilobytes at a time.
type filling struct{ decoder io.Reader }

func (f filling) Read(p []byte) (int, error) { return Fill(f.decoder, p) }

// Fill reads until p is full or there is an error, which unlike io.ReadFull it gives as it is.
func Fill(r io.Reader, p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var more int
		more, err = r.Read(p[n:])
		n += more
	}
	return n, err
}
