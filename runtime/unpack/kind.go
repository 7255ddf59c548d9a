package unpack

import "strings"

// Kind is how an input is packed.
type Kind uint8

// The kinds.
const (
	// Undecided is for bytes that are only the start of a magic number.
	Undecided Kind = iota
	Plain
	Gzip
	Zstd
	UTF16
)

// The byte-order marks of UTF-16.
const (
	LittleEndianMark = "\xff\xfe"
	BigEndianMark    = "\xfe\xff"
)

// LongestMagic is how many bytes always decide the Kind.
const LongestMagic = 4

var magics = []struct {
	bytes string
	kind  Kind
}{
	{"\x1f\x8b", Gzip},
	{"\x28\xb5\x2f\xfd", Zstd},
	{LittleEndianMark, UTF16},
	{BigEndianMark, UTF16},
}

// Detect gives the Kind of an input that starts with head. A whole line is never Undecided.
func Detect(head []byte) Kind {
	start := string(head[:min(len(head), LongestMagic)])
	// A skippable zstd frame starts with any of sixteen bytes.
	if start != "" && start[0]&0xf0 == 0x50 && strings.HasPrefix("\x2a\x4d\x18", start[1:]) {
		if len(start) < LongestMagic {
			return Undecided
		}
		return Zstd
	}
	for _, magic := range magics {
		switch {
		case strings.HasPrefix(start, magic.bytes):
			return magic.kind
		case strings.HasPrefix(magic.bytes, start):
			return Undecided
		}
	}
	return Plain
}

// IsCompressed reports whether k is Gzip or Zstd.
func (k Kind) IsCompressed() bool { return k == Gzip || k == Zstd }

func (k Kind) String() string {
	return [...]string{Undecided: "undecided", Plain: "plain", Gzip: "gzip", Zstd: "zstd", UTF16: "UTF-16"}[k]
}
