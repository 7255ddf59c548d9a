// Package codec has the functions on Base64, hexadecimal and UUIDs.
package codec

import (
	"encoding/base64"
	"encoding/hex"
	"strings"

	"github.com/google/uuid"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Encode is encode_base64.
func Encode(c *value.Context, v value.Value) value.Value {
	text, ok := c.Need("encode_base64", v)
	if !ok {
		return value.Null()
	}
	buffer := c.Buffer()
	*buffer = base64.StdEncoding.AppendEncode(*buffer, []byte(text))
	return value.String(value.Finish(buffer))
}

// Decode is decode_base64. It takes both alphabets, with or without padding.
func Decode(c *value.Context, v value.Value) value.Value {
	text, ok := c.Need("decode_base64", v)
	if !ok {
		return value.Null()
	}
	alphabet := base64.RawStdEncoding
	if strings.ContainsAny(text, "-_") {
		alphabet = base64.RawURLEncoding
	}
	buffer := c.Buffer()
	decoded, err := alphabet.AppendDecode(*buffer, []byte(strings.TrimRight(text, "=\r\n ")))
	*buffer = decoded
	if err != nil {
		return c.Fail("decode_base64: the text is not Base64")
	}
	return value.String(lex.View(decoded))
}

// UUID is uuid.
func UUID(*value.Context) value.Value { return value.String(uuid.NewString()) }

// DecodeHex is decode_hex. It takes both cases, with or without 0x.
func DecodeHex(c *value.Context, v value.Value) value.Value {
	text, ok := c.Need("decode_hex", v)
	if !ok {
		return value.Null()
	}
	digits := strings.TrimSpace(text)
	if strings.HasPrefix(digits, "0x") || strings.HasPrefix(digits, "0X") {
		digits = digits[len("0x"):]
	}
	buffer := c.Buffer()
	decoded, err := hex.AppendDecode(*buffer, lex.Bytes(digits))
	*buffer = decoded
	if err != nil {
		return c.Fail("decode_hex: the text is not pairs of hexadecimal digits")
	}
	return value.String(value.Finish(buffer))
}
