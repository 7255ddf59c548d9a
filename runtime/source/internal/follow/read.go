package follow

import (
	"context"
	"encoding/binary"
	"errors"
	"io"

	"github.com/pipec-dev/pipec/runtime/source/internal/content"
	"github.com/pipec-dev/pipec/runtime/unpack"
)

// maxDecoders bounds the memory of the decoders that wait for packed files to grow.
const maxDecoders = 64

// kindOf gives Undecided for a file that is only the start of a magic number.
func kindOf(t turn) unpack.Kind {
	var head [unpack.LongestMagic]byte
	n, _ := t.file.ReadAt(head[:min(t.print.Size(), int64(len(head)))], 0) // reading on will meet any error again
	return unpack.Detect(head[:n])
}

func readPlain(ctx context.Context, t turn) error {
	r := t.reading
	if t.print.Size() < unpack.LongestMagic && !t.isLast && kindOf(t) == unpack.Undecided {
		r.isCutShort = true
		return nil
	}
	rest := io.NewSectionReader(checked{t}, r.taken, max(t.print.Size()-r.taken, 0))
	err := t.feed(ctx, plain{counted{rest, t}})
	if err == nil && t.isLast {
		t.finish()
	}
	return err
}

// feed gives the stream all of a counted text.
func (t turn) feed(ctx context.Context, text io.Reader) error {
	err := t.reading.stream.ReadSome(ctx, text)
	if !errors.Is(err, errSequelFollows) {
		return err
	}
	if t.isDue {
		t.sendLastRecord()
	}
	return nil
}

// finish ends the stream of a file that will get no more.
func (t turn) finish() {
	t.sendLastRecord()
	t.reading.stream.Finish()
}

// checked is a turn's file. It gives no bytes that were read after the file had been overwritten.
type checked struct{ turn turn }

func (c checked) ReadAt(p []byte, offset int64) (int, error) {
	n, err := c.turn.file.ReadAt(p, offset)
	if errors.Is(err, io.EOF) {
		err = content.ErrChanged
	} else if err == nil {
		err = c.turn.print.Stored().Check(c.turn.file)
	}
	if err != nil {
		return 0, err
	}
	return n, nil
}

// counted adds what is read to the text that a reading has taken.
type counted struct {
	text io.Reader
	turn turn
}

func (c counted) Read(p []byte) (int, error) {
	r := c.turn.reading
	if r.taken < c.turn.sendFrom {
		// The stream must cut its records here, to tell the old ones from the new.
		p = p[:min(int64(len(p)), c.turn.sendFrom-r.taken)]
	}
	n, err := unpack.Fill(c.text, p)
	r.taken += int64(n)
	if c.turn.sequel != nil && errors.Is(err, io.EOF) {
		return n, errSequelFollows
	}
	return n, err
}

// plain is the text of a file that is not packed, whose length is therefore known.
type plain struct{ counted }

// Left implements driver.Bounded.
func (p plain) Left() int64 { return max(p.turn.print.Size()-p.turn.reading.taken, 0) }

// HasByteOrderMark implements driver.Marked. A failure to look is met again by the read that follows.
func (c counted) HasByteOrderMark() bool {
	r := c.turn.reading
	if !r.isMarkKnown {
		r.hasMark, r.isMarkKnown, _ = content.HasByteOrderMark(checked{c.turn}, c.turn.print.Size())
	}
	return r.hasMark
}

// readPacked reads an archive, or a file in UTF-16. Most are complete, and are unpacked in one turn. A file that gets a
// second turn is still growing, and from then on keeps its decoder between turns.
func (l *lane) readPacked(ctx context.Context, t turn) error {
	r := t.reading
	if r.unpacked != t.id {
		l.dropDecoder(r)
	} else if r.decoder == nil && !t.isLast {
		l.addDecoder(r)
	}
	r.unpacked = t.id
	var isAtEnd bool
	var err error
	if r.decoder != nil {
		isAtEnd, err = readGrowing(ctx, t)
	} else {
		isAtEnd, err = readAtOnce(ctx, t)
	}
	damage, isDamaged := errors.AsType[*unpack.DamageError](err)
	if isAtEnd || isDamaged {
		l.dropDecoder(r)
	}
	r.isCutShort = true
	switch {
	case isDamaged && damage.IsTruncation() && !t.isLast:
		return nil
	case isDamaged:
		r.stream.Abort(damage.Error())
	case err != nil || !isAtEnd:
		r.isCutShort = kindOf(t).IsCompressed()
		return err
	default:
		t.finish()
	}
	r.isCutShort = false
	return nil
}

func readAtOnce(ctx context.Context, t turn) (isAtEnd bool, err error) {
	size := t.print.Size()
	isCompressed := kindOf(t).IsCompressed()
	if !t.isLast {
		size = content.WholeCharacters(t.file, size)
	}
	text := content.NewText(io.NewSectionReader(checked{t}, 0, size))
	defer text.Close()
	return isCompressed || t.isLast, t.readAfter(ctx, text, t.reading.taken)
}

func readGrowing(ctx context.Context, t turn) (isAtEnd bool, err error) {
	r := t.reading
	r.decoder.Supply(checked{t}, t.print.Size(), t.isLast)
	err = t.readAfter(ctx, r.decoder, r.taken-r.decoder.Given)
	if err != nil || t.isLast || !endsInLength(t, r.decoder.Given) {
		return t.isLast, err
	}
	r.decoder.Supply(checked{t}, t.print.Size(), true)
	return true, t.readAfter(ctx, r.decoder, 0)
}

// endsInLength reports whether a file ends as a finished gzip file does: in the length of its text.
func endsInLength(t turn, length int64) bool {
	var last [4]byte
	_, err := t.file.ReadAt(last[:], t.print.Size()-int64(len(last)))
	return err == nil && length > 0 && binary.LittleEndian.Uint32(last[:]) == uint32(length)
}

// readAfter skips the known bytes of a text, which the stream has already got, and gives it the rest.
func (t turn) readAfter(ctx context.Context, text io.Reader, known int64) error {
	err := content.Skip(ctx, text, known)
	if errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return err
	}
	return t.feed(ctx, counted{text, t})
}

func (l *lane) addDecoder(r *reading) {
	count := l.watcher.decoders.Add(1)
	if count > maxDecoders {
		l.watcher.decoders.Add(-1)
		return
	}
	r.decoder = content.NewGrowing()
	l.suspended[r] = true
}

func (l *lane) dropDecoder(r *reading) {
	if r.decoder != nil {
		r.decoder.Close()
		r.decoder = nil
		delete(l.suspended, r)
		l.watcher.decoders.Add(-1)
	}
}
