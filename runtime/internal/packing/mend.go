package packing

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/pipec-dev/pipec/runtime/internal/appendfile"
	"github.com/pipec-dev/pipec/runtime/internal/durable"
)

// mendStep is how many bytes mending handles at a time.
const mendStep = 1 << 20

// mender repairs the end of a compressed file before anything is appended. A decompressor stops at a frame that a crash
// has cut, so everything appended after that frame would be unreadable.
type mender struct {
	codec *Codec
	log   *slog.Logger
}

// Mender gives the appendfile.Mender for the codec's files.
func (c *Codec) Mender(log *slog.Logger) appendfile.Mender { return mender{c, log}.mend }

func (m mender) mend(handle *os.File, size int64) error {
	if size == 0 {
		_, err := handle.WriteString(m.codec.seal) // zcat and zstdcat refuse an empty file
		return err
	}
	sealed, err := m.lastSeal(handle, size)
	if err != nil || sealed == size {
		return err
	}
	err = m.checkKind(handle)
	if err != nil {
		return err
	}
	out := &repacker{handle: handle, packer: m.codec.NewPacker()}
	whole, endsLine := m.examine(io.NewSectionReader(handle, sealed, size-sealed), out.packer)
	switch {
	case !whole:
		return m.salvage(out, sealed, size)
	case !endsLine:
		return out.put([]byte("\n"))
	}
	_, err = handle.WriteString(m.codec.seal)
	return err
}

// lastSeal gives the offset after the last seal, or 0.
func (m mender) lastSeal(handle *os.File, size int64) (int64, error) {
	seal := []byte(m.codec.seal)
	end := size
	step := int64(len(seal)) // a file normally ends in a seal, so the first read is small
	for {
		start := max(end-step, 0)
		window := make([]byte, end-start)
		_, err := handle.ReadAt(window, start)
		if err != nil {
			return 0, err
		}
		if at := bytes.LastIndex(window, seal); at >= 0 {
			return start + int64(at+len(seal)), nil
		}
		if start == 0 {
			return 0, nil
		}
		end = start + int64(len(seal)) - 1 // the windows overlap, in case a seal lies across two
		step = mendStep
	}
}

// checkKind keeps a file of another kind from being taken for a damaged one. A power cut can leave zeros.
func (m mender) checkKind(handle *os.File) error {
	var first [1]byte
	_, err := handle.ReadAt(first[:], 0)
	if err != nil {
		return err
	}
	if first[0] != 0 && strings.IndexByte(m.codec.firstBytes, first[0]) < 0 {
		return fmt.Errorf("%s is not a %s file: move it away, or set compression to match it", handle.Name(), m.codec.Name)
	}
	return nil
}

// examine reports whether some frames are whole, and whether their text ends in a line end. It tests that by decoding
// them with one more frame behind them, as an append would add.
func (m mender) examine(frames io.Reader, p *Packer) (whole, endsLine bool) {
	const probe = "\x00probe\x00"
	next, err := p.Pack([]byte(probe))
	end := lastBytes{kept: []byte("\n"), count: len(probe) + 1}
	if err == nil {
		err = m.codec.decode(&end, io.MultiReader(frames, bytes.NewReader(next)))
	}
	return err == nil && bytes.HasSuffix(end.kept, []byte(probe)), end.kept[0] == '\n'
}

// salvage replaces the bytes after the last seal by the whole lines that can be read from them. It first copies those
// bytes to a spare file. The copy is kept if they were damaged, and not merely cut short.
func (m mender) salvage(out *repacker, sealed, size int64) error {
	path := out.handle.Name()
	spare, err := copyAside(path, io.NewSectionReader(out.handle, sealed, size-sealed))
	if err != nil {
		return fmt.Errorf("cannot repair the end of %s: %w", path, err)
	}
	defer spare.Close()
	err = out.handle.Truncate(sealed)
	if err != nil {
		return err
	}
	damage := m.codec.decode(out, io.NewSectionReader(spare, 0, size-sealed))
	err = errors.Join(out.flush(), out.handle.Sync())
	if err != nil {
		return fmt.Errorf("cannot repair the end of %s, which is kept in %s: %w", path, spare.Name(), err)
	}
	if damage != nil && !errors.Is(damage, io.ErrUnexpectedEOF) && !errors.Is(damage, io.EOF) {
		m.log.Warn("repaired the damaged end of a file, and kept a copy of it", "path", path, "copy", spare.Name())
		return nil
	}
	m.log.Warn("repaired a file that was cut short", "path", path)
	return os.Remove(spare.Name())
}

func copyAside(path string, content io.Reader) (*os.File, error) {
	folder := filepath.Dir(path)
	spare, err := os.CreateTemp(folder, fmt.Sprintf("%.50s.damaged-", filepath.Base(path)))
	if err != nil {
		return nil, err
	}
	_, err = io.Copy(spare, content)
	if err == nil {
		err = errors.Join(spare.Sync(), durable.SyncFolder(folder))
	}
	if err != nil {
		return nil, errors.Join(err, spare.Close(), os.Remove(spare.Name()))
	}
	return spare, nil
}

// lastBytes keeps the end of what is written to it.
type lastBytes struct {
	kept  []byte
	count int
}

func (l *lastBytes) Write(text []byte) (int, error) {
	l.kept = append(l.kept, text[max(len(text)-l.count, 0):]...)
	l.kept = l.kept[max(len(l.kept)-l.count, 0):]
	return len(text), nil
}

// repacker compresses the whole lines that are written to it onto the end of a file.
type repacker struct {
	handle *os.File
	packer *Packer
	text   []byte
	err    error
}

func (r *repacker) Write(text []byte) (int, error) {
	r.text = append(r.text, text...)
	if len(r.text) < mendStep {
		return len(text), nil
	}
	return len(text), r.flush()
}

func (r *repacker) flush() error {
	end := bytes.LastIndexByte(r.text, '\n') + 1
	if r.err == nil && end > 0 {
		r.err = r.put(r.text[:end])
		r.text = append(r.text[:0], r.text[end:]...)
	}
	return r.err
}

func (r *repacker) put(text []byte) error {
	frame, err := r.packer.Pack(text)
	if err == nil {
		_, err = r.handle.Write(frame)
	}
	return err
}
