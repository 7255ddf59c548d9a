package digest

import (
	"testing"

	"github.com/pipec-dev/pipec/runtime/fn/internal/fntest"
)

func TestDigests(t *testing.T) {
	fntest.OnJSON(t, MD5, map[string]string{`"\u0061bc"`: `"900150983cd24fb0d6963f7d28e17f72"`, "null": "null", "1": "fails: md5 needs a string"})
	fntest.OnTexts(t, SHA1, map[string]string{"abc": `"a9993e364706816aba3e25717850c26c9cd0d89d"`, "": `"da39a3ee5e6b4b0d3255bfef95601890afd80709"`})
	fntest.OnTexts(t, SHA256, map[string]string{"abc": `"ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"`})
}
