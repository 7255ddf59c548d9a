package content

import (
	"errors"
	"io"

	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/unpack"
)

// NewText unpacks a file to the text that saved positions and Marks count in.
func NewText(file io.Reader) *unpack.Reader { return unpack.NewReader(file).WithoutUTF16Mark() }

// WholeCharacters gives the size of a file in UTF-16 without a last character that is half written, since that
// would be unpacked to other text than the whole one. Any other file keeps its size.
func WholeCharacters(file io.ReaderAt, size int64) int64 {
	var mark, last [2]byte
	_, err := file.ReadAt(mark[:], 0)
	if err != nil || size < 2 || unpack.Detect(mark[:]) != unpack.UTF16 {
		return size // reading on will meet any error again
	}
	size -= size % 2
	_, err = file.ReadAt(last[:], size-2)
	high := last[1]
	if string(mark[:]) == unpack.BigEndianMark {
		high = last[0]
	}
	isFirstOfPair := high&0xfc == 0xd8 // U+D800 to U+DBFF start a surrogate pair
	if err == nil && isFirstOfPair {
		return size - 2
	}
	return size
}

// HasByteOrderMark looks at the text in a file's first size bytes. isKnown is false if there is too little to tell.
func HasByteOrderMark(file io.ReaderAt, size int64) (hasMark, isKnown bool, err error) {
	text := unpack.NewLiveReader(io.NewSectionReader(file, 0, size))
	defer text.Close()
	var start [len(format.ByteOrderMark)]byte
	n, err := unpack.Fill(text, start[:])
	if errors.Is(err, io.EOF) || errors.As(err, new(*unpack.DamageError)) {
		err = nil
	}
	return string(start[:]) == format.ByteOrderMark, n == len(start), err
}
