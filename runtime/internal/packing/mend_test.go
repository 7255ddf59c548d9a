package packing

import (
	"bytes"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/runtime/internal/appendfile"
	"github.com/pipec-dev/pipec/runtime/internal/durable"
)

func FuzzAFileCutAnywhereKeepsItsWholeWritesAndTakesMore(f *testing.F) {
	for cut := range uint16(40) {
		f.Add(cut%2 == 0, "one\ntwo", 3*cut)
	}
	packers := map[bool]*Packer{true: Gzip.NewPacker(), false: Zstd.NewPacker()}
	f.Fuzz(func(t *testing.T, isGzip bool, text string, cut uint16) {
		codec := map[bool]*Codec{true: Gzip, false: Zstd}[isGzip]
		pack := func(text string) []byte {
			packed, err := packers[isGzip].Pack([]byte(text + "\n"))
			if err != nil {
				t.Fatal(err)
			}
			return bytes.Clone(packed)
		}
		second := pack(text)
		file := appendfile.File{Path: filepath.Join(t.TempDir(), "file"), Mend: codec.Mender(slog.New(slog.DiscardHandler)), Pending: new(durable.Pending)}
		err := errors.Join(os.WriteFile(file.Path, append(pack("first"), second[:int(cut)%(len(second)+1)]...), 0o600), file.Append(pack("last")), file.Close())
		mended, readErr := os.ReadFile(file.Path)
		var read strings.Builder
		err = errors.Join(err, readErr, codec.decode(&read, bytes.NewReader(mended)))
		if err != nil {
			t.Fatal(err)
		}
		rest, hasFirst := strings.CutPrefix(read.String(), "first\n")
		kept, hasLast := strings.CutSuffix(rest, "last\n")
		if !hasFirst || !hasLast || !strings.HasPrefix(text+"\n", kept) || !strings.HasSuffix("\n"+kept, "\n") {
			t.Fatalf("%q, cut at %d, reads as %q", text, cut, &read)
		}
	})
}
