package content

import (
	"cmp"
	"errors"
	"io"

	"github.com/zeebo/xxh3"
)

// Mark identifies the first Size bytes of a file or a text, by a digest of the markSpan bytes at each end of them. An
// inode would not do, since it is reused. Neither would the first bytes alone, since headers repeat.
type Mark struct {
	Size   int64  `json:"size"`
	Digest uint64 `json:"digest,string"`
}

// markSpan is how many bytes at each end a Mark is made of.
const markSpan = 1024

// Telling is the size from which two files with equal Marks are taken for copies, even if their names do not suggest
// that. Shorter files may be equal by chance.
const Telling = 2 * markSpan

// markOf gives ErrChanged if there are fewer bytes than size.
func markOf(bytes io.ReaderAt, size int64) (Mark, error) {
	if size == 0 {
		return Mark{}, nil
	}
	span := min(size, markSpan)
	ends := make([]byte, 2*span)
	_, headErr := bytes.ReadAt(ends[:span], 0)
	_, tailErr := bytes.ReadAt(ends[span:], size-span)
	return Mark{size, xxh3.Hash(ends)}, changedIfShort(cmp.Or(headErr, tailErr))
}

func changedIfShort(err error) error {
	if errors.Is(err, io.EOF) {
		return ErrChanged
	}
	return err
}

// Check gives ErrChanged unless the bytes start with what the Mark was made of.
func (m Mark) Check(bytes io.ReaderAt) error {
	now, err := markOf(bytes, m.Size)
	if err == nil && now != m {
		return ErrChanged
	}
	return err
}
