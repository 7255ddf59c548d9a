// Package frame is the unit in which the state folder's files grow. Checksums show whether a frame is whole.
//
// A frame is three little-endian uint32 and then its content: the content's length, the CRC-32C of that length, and the
// CRC-32C of the content.
package frame

import (
	"encoding/binary"
	"hash/crc32"

	"github.com/pipec-dev/pipec/runtime/lex"
)

// HeaderSize is what comes before the content.
const HeaderSize = 12

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Begin empties a buffer and leaves room for a header. The content goes behind it, and Seal follows.
func Begin(buffer []byte) []byte { return append(buffer[:0], make([]byte, HeaderSize)...) }

// Seal fills in the header.
func Seal(frame []byte) []byte {
	binary.LittleEndian.PutUint32(frame, uint32(len(frame)-HeaderSize))
	binary.LittleEndian.PutUint32(frame[4:], crc32.Checksum(frame[:4], castagnoli))
	binary.LittleEndian.PutUint32(frame[8:], crc32.Checksum(frame[HeaderSize:], castagnoli))
	return frame
}

// ContentSize reads a header, and reports whether it is one.
func ContentSize(header []byte) (size int64, isHeader bool) {
	return int64(binary.LittleEndian.Uint32(header)), binary.LittleEndian.Uint32(header[4:]) == crc32.Checksum(header[:4], castagnoli)
}

// Checksum gives the checksum of the content, as a header states it.
func Checksum(header []byte) uint32 { return binary.LittleEndian.Uint32(header[8:]) }

// IsIntact reports whether content is what its header was made for.
func IsIntact(header, content []byte) bool {
	return Checksum(header) == crc32.Checksum(content, castagnoli)
}

// NextHeader gives the offset of the first valid header in some damaged bytes, not counting offset 0. If there is none,
// it gives their length.
func NextHeader(bytes []byte) int {
	for at := 1; at+HeaderSize <= len(bytes); at++ {
		if _, isHeader := ContentSize(bytes[at:]); isHeader {
			return at
		}
	}
	return len(bytes)
}

// Each gives visit the content of the intact frames. It counts the damaged stretches, and says whether the bytes
// end in a frame that is cut short, as after a crash.
func Each(bytes []byte, visit func(content []byte)) (damaged int, isCut bool) {
	for len(bytes) >= HeaderSize {
		size, isHeader := ContentSize(bytes)
		if isHeader && size > int64(len(bytes)-HeaderSize) {
			break
		}
		end := HeaderSize + int(size)
		switch {
		case !isHeader:
			end = NextHeader(bytes)
			damaged++
		case IsIntact(bytes, bytes[HeaderSize:end]):
			visit(bytes[HeaderSize:end])
		default:
			damaged++
		}
		bytes = bytes[end:]
	}
	return damaged, len(bytes) > 0
}

// AppendText appends text with its length before it.
func AppendText(dst []byte, text string) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(text))), text...)
}

// Reader reads content that is made of varints and texts. After an error it sets IsDamaged, and gives zero values.
type Reader struct {
	Rest      []byte
	IsDamaged bool
}

// Take gives the next bytes, or nil if there are not so many.
func (r *Reader) Take(size uint64) []byte {
	if size > uint64(len(r.Rest)) {
		r.Rest = nil
		r.IsDamaged = true
		return nil
	}
	taken := r.Rest[:size]
	r.Rest = r.Rest[size:]
	return taken
}

// Number reads what binary.AppendUvarint wrote.
func (r *Reader) Number() uint64 {
	number, size := binary.Uvarint(r.Rest)
	r.skipVarint(size)
	return number
}

// Signed reads what binary.AppendVarint wrote.
func (r *Reader) Signed() int64 {
	number, size := binary.Varint(r.Rest)
	r.skipVarint(size)
	return number
}

func (r *Reader) skipVarint(size int) {
	if size <= 0 {
		size = len(r.Rest) + 1
	}
	r.Take(uint64(size))
}

// Text reads what AppendText wrote. It shares the content's memory.
func (r *Reader) Text() string { return lex.View(r.Take(r.Number())) }
