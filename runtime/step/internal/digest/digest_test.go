package digest_test

import (
	"testing"

	"github.com/pipec-dev/pipec/runtime/step/internal/digest"
	"github.com/pipec-dev/pipec/runtime/value"
)

func TestOnlyEqualTuplesShareADigest(t *testing.T) {
	var c value.Context
	if digest.Of(&c, value.JSON(`{"a":1,"b":"x"}`)) != digest.Of(&c, value.JSON(`{"b":"\u0078","a":1.0}`)) {
		t.Error("two spellings of one record have different digests")
	}
	if digest.Of(&c, value.String("ab"), value.String("c")) == digest.Of(&c, value.String("a"), value.String("bc")) {
		t.Error("the digest does not show where one value ends")
	}
	if digest.Seeded(1, &c, value.Int(7)) == digest.Seeded(2, &c, value.Int(7)) {
		t.Error("the seed does not count")
	}
}
