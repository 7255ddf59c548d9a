// Package digest has the functions that hash.
package digest

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"sync"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/secret"
	"github.com/pipec-dev/pipec/runtime/value"
)

// hashed gives a string's digest in hexadecimal. hashes is a pool of hash.Hash.
func hashed(c *value.Context, function string, v value.Value, hashes *sync.Pool) value.Value {
	text, ok := c.Need(function, v)
	if !ok {
		return value.Null()
	}
	h := hashes.Get().(hash.Hash)
	defer hashes.Put(h)
	buffer := c.Buffer()
	h.Reset()
	h.Write(lex.Bytes(text))
	*buffer = h.Sum(*buffer)
	return inHex(c, *buffer)
}

func inHex(c *value.Context, sum []byte) value.Value {
	buffer := c.Buffer()
	*buffer = hex.AppendEncode(*buffer, sum)
	return value.String(lex.View(*buffer))
}

var plain = sync.Pool{New: func() any { return sha256.New() }}

// SHA256 is sha256.
func SHA256(c *value.Context, v value.Value) value.Value { return hashed(c, "sha256", v, &plain) }

// Key is a secret, prepared for HMAC.
type Key struct{ hashes sync.Pool }

// NewKey prepares a secret as it is now. Were it to follow a rotation, one run would give a value two digests.
func NewKey(s secret.Secret) *Key {
	key := []byte(s.Reveal())
	return &Key{sync.Pool{New: func() any { return hmac.New(sha256.New, key) }}}
}

// HMAC is hmac_sha256.
func HMAC(c *value.Context, v value.Value, key *Key) value.Value {
	return hashed(c, "hmac_sha256", v, &key.hashes)
}
