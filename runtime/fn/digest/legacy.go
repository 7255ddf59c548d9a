package digest

import (
	"crypto/md5"
	"crypto/sha1"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// MD5 is md5.
func MD5(c *value.Context, v value.Value) value.Value {
	text, ok := c.Need("md5", v)
	if !ok {
		return value.Null()
	}
	sum := md5.Sum(lex.Bytes(text))
	return inHex(c, sum[:])
}

// SHA1 is sha1.
func SHA1(c *value.Context, v value.Value) value.Value {
	text, ok := c.Need("sha1", v)
	if !ok {
		return value.Null()
	}
	sum := sha1.Sum(lex.Bytes(text))
	return inHex(c, sum[:])
}
