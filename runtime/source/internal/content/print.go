package content

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/zeebo/xxh3"

	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/unpack"
)

// Print is the fingerprint of a file at one moment. A packed file is one that is compressed or in UTF-16, so that its
// text differs from its bytes.
type Print struct {
	// Text marks all of a plain file, or the start of what a packed one unpacks to.
	Text Mark `json:"text,omitzero"`
	// Most marks three quarters of a plain file. It recognises a copy that was made just before the last growth.
	Most Mark `json:"most,omitzero"`
	// Packed marks the file's own bytes, if it is compressed or in UTF-16.
	Packed Mark `json:"packed,omitzero"`
	// FirstLine is a digest that all copies share, for looking them up. It is 0 until that line is whole.
	FirstLine uint64 `json:"first_line,omitzero,string"`
	// Opening is how the text starts, after any decompression.
	Opening Opening `json:"opening,omitempty"`
}

// sampleSize is how much of a packed file's text is looked at, where unpacking it all would cost too much.
const sampleSize = 256 << 10

// Take gives the Print of a file's first size bytes.
func Take(file io.ReaderAt, size int64) (Print, error) {
	head := make([]byte, min(size, 4*markSpan))
	_, err := file.ReadAt(head, 0)
	if err != nil {
		return Print{}, changedIfShort(err)
	}
	if int64(len(head)) == size {
		file = bytes.NewReader(head)
	}
	whole, err := markOf(file, size)
	if err != nil {
		return Print{}, err
	}
	kind := unpack.Detect(head)
	if kind == unpack.Plain || kind == unpack.Undecided {
		most, err := markOf(file, size-size/4)
		opening := openingOf(string(head[:min(len(head), len(format.ByteOrderMark))]))
		return Print{Text: whole, Most: most, FirstLine: firstLineOf(head), Opening: opening}, err
	}
	sample, _, err := Sample(file, size)
	if err != nil {
		return Print{}, err
	}
	text, err := markOf(bytes.NewReader(sample), int64(len(sample)))
	return Print{Text: text, Packed: whole, FirstLine: firstLineOf(sample), Opening: packedOpening(file, size)}, err
}

func firstLineOf(text []byte) uint64 {
	line, _, isWhole := bytes.Cut(text[:min(len(text), markSpan)], []byte("\n"))
	if !isWhole && len(line) < markSpan {
		return 0
	}
	return xxh3.Hash(line)
}

// IsPacked reports whether offsets in the text differ from those in the file.
func (p Print) IsPacked() bool { return p.Packed.Size > 0 }

// MarksAllText reports whether Text is known to cover more than a sample.
func (p Print) MarksAllText() bool { return !p.IsPacked() || p.Text.Size < sampleSize }

// Stored gives the Mark of the file's bytes as they are on the disk.
func (p Print) Stored() Mark {
	if p.IsPacked() {
		return p.Packed
	}
	return p.Text
}

// Size is that of the file.
func (p Print) Size() int64 { return p.Stored().Size }

// Sample gives the start of the text in a file's first size bytes. isAll says that the text ends there, properly.
func Sample(file io.ReaderAt, size int64) (text []byte, isAll bool, err error) {
	reader := NewText(io.NewSectionReader(file, 0, WholeCharacters(file, size)))
	defer reader.Close()
	text, err = io.ReadAll(io.LimitReader(reader, sampleSize))
	if errors.As(err, new(*unpack.DamageError)) {
		return text, false, nil
	}
	return text, len(text) < sampleSize, err
}

// Likeness says how a file's text relates to a Mark.
type Likeness uint8

// The likenesses.
const (
	// Different is for a text that is shorter, or has other bytes.
	Different Likeness = iota
	// Unfinished is for an archive that lacks its end, and has too little text to tell.
	Unfinished
	// Equal is for a text that has the marked bytes and no more.
	Equal
	// Longer is for a text that has the marked bytes, and may go on.
	Longer
)

// Compare reports how the text of a file, whose Print is p, relates to the text that a Mark was made of.
func (p Print) Compare(ctx context.Context, file io.ReaderAt, mark Mark) (Likeness, error) {
	if p.IsPacked() {
		return compareUnpacked(ctx, io.NewSectionReader(file, 0, p.Size()), mark)
	}
	if mark.Size > p.Size() {
		return Different, nil
	}
	now, err := markOf(file, mark.Size)
	switch {
	case err != nil || now != mark:
		return Different, err
	case mark.Size == p.Size():
		return Equal, nil
	}
	return Longer, nil
}

func compareUnpacked(ctx context.Context, packed io.Reader, mark Mark) (Likeness, error) {
	text := NewText(packed)
	defer text.Close()
	ends, err := readEnds(ctx, text, mark.Size)
	damage, isDamaged := errors.AsType[*unpack.DamageError](err)
	switch {
	case isDamaged && damage.IsTruncation():
		return Unfinished, nil
	case isDamaged || errors.Is(err, io.EOF):
		return Different, nil
	case err != nil || xxh3.Hash(ends) != mark.Digest:
		return Different, err
	}
	err = Skip(ctx, text, 1)
	if errors.Is(err, io.EOF) {
		return Equal, nil
	}
	return Longer, nil
}

// readEnds gives the bytes that the Mark of a text's first size bytes is made of.
func readEnds(ctx context.Context, text io.Reader, size int64) ([]byte, error) {
	span := min(size, markSpan)
	rest := min(size-span, span)
	var ends bytes.Buffer
	_, err := io.CopyN(&ends, text, span)
	if err == nil {
		err = Skip(ctx, text, size-span-rest)
	}
	if err != nil {
		return nil, err
	}
	ends.Write(ends.Bytes()[rest:]) // the ends of a short text overlap
	_, err = io.CopyN(&ends, text, rest)
	return ends.Bytes(), err
}

// Skip discards bytes, but stops soon after ctx ends. It gives io.EOF if there are too few.
func Skip(ctx context.Context, text io.Reader, count int64) error {
	const step = 1 << 20
	for ; count > 0 && ctx.Err() == nil; count -= step {
		_, err := io.CopyN(io.Discard, text, min(count, step))
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}
