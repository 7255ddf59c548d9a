package codec

import (
	"testing"

	"github.com/pipec-dev/pipec/runtime/fn/internal/fntest"
	"github.com/pipec-dev/pipec/runtime/value"
)

func TestBase64(t *testing.T) {
	fntest.OnTexts(t, Encode, map[string]string{"": `""`, "hi?>": `"aGk/Pg=="`})
	fntest.OnTexts(t, Decode, map[string]string{"aGk/Pg==\r\n": `"hi?>"`, "aGk_Pg": `"hi?>"`, "a*": "fails: decode_base64"})
}

func TestDecodeHex(t *testing.T) {
	fntest.OnTexts(t, DecodeHex, map[string]string{
		"": `""`, "2F62696e": `"/bin"`, "0x4100": `"A\u0000"`, "414": "fails: decode_hex", "4g": "fails: decode_hex",
	})
}

func TestUUIDsDiffer(t *testing.T) {
	var c value.Context
	first := UUID(&c)
	second := UUID(&c)
	if c.Equal(first, second) {
		t.Errorf("both are %s", c.Format(first))
	}
}
