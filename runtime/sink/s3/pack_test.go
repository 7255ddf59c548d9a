package s3

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/runtime/unpack"
)

func TestPackingOnDemandGivesTheWholeLinesAtEachReading(t *testing.T) {
	lines := strings.Repeat(`{"n":1}`+"\n", 100_000)
	for _, key := range []string{"a.ndjson", "a.ndjson.gz", "a.ndjson.zst"} {
		path := filepath.Join(t.TempDir(), "a.staged")
		err := os.WriteFile(path, []byte(`{"version":1,"key":"`+key+"\"}\n"+lines+strings.Repeat("cut", 5000)), 0o600)
		if err != nil {
			t.Fatal(err)
		}
		packed, err := packer{}.packOnDemand(path)
		if err != nil || packed.key != key {
			t.Fatalf("the key is %q (%v)", packed.key, err)
		}
		body := packed.open()
		size, _ := io.Copy(io.Discard, body)
		_, err = body.Seek(0, io.SeekStart)
		text, _ := io.ReadAll(unpack.NewReader(body))
		if err != nil || size != packed.size || string(text) != lines {
			t.Errorf("%s: read %d bytes of %d, and then %d bytes of text (%v)", key, size, packed.size, len(text), err)
		}
	}
}
