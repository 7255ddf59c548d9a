package community

import (
	"crypto/sha1"
	"encoding/base64"
	"encoding/hex"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/runtime/fn/internal/fntest"
	"github.com/pipec-dev/pipec/runtime/value"
)

var id = fntest.Spread(func(c *value.Context, at func(int) value.Value) value.Value {
	return ID(c, at(0), at(1), at(2), at(3), at(4))
})

// hashOf gives the ID whose input, after the seed, is written in hexadecimal.
func hashOf(t *testing.T, fields string) string {
	input, err := hex.DecodeString("0000" + strings.ReplaceAll(fields, " ", ""))
	if err != nil {
		t.Fatal(err)
	}
	sum := sha1.Sum(input)
	return `"1:` + base64.StdEncoding.EncodeToString(sum[:]) + `"`
}

func TestID(t *testing.T) {
	web := hashOf(t, "0a000001 0a000002 0600 04d2 0050")
	ping := hashOf(t, "0a000001 0a000002 0100 0008 0000")
	zeros := strings.Repeat("00", 15)
	fntest.OnJSON(t, id, map[string]string{
		`["10.0.0.1",1234,"10.0.0.2",80,6]`:                web,
		`["10.0.0.2","80","::ffff:10.0.0.1","1234","TCP"]`: web,
		`["10.0.0.1",9,"10.0.0.1",7,"17"]`:                 hashOf(t, "0a000001 0a000001 1100 0007 0009"),
		`["10.0.0.1",8,"10.0.0.2",0,1]`:                    ping,
		`["10.0.0.2",0,"10.0.0.1",0,"icmp"]`:               ping,
		`["10.0.0.2",3,"10.0.0.1",1,1]`:                    hashOf(t, "0a000002 0a000001 0100 0003 0001"),
		`["::2",129,"::1",0,"icmp"]`:                       hashOf(t, zeros+"01"+zeros+"02 3a00 0080 0081"),
		`["10.0.0.2",null,"10.0.0.1",5,"gre"]`:             hashOf(t, "0a000001 0a000002 2f00"),
		`["10.0.0.1",null,"10.0.0.2",80,6]`:                "null",
		`["10.0.0.1",1,"::1",1,6]`:                         "fails: two IPv4 or two IPv6",
		`["10.0.0.1",65536,"10.0.0.2",1,6]`:                "fails: a port",
		`["10.0.0.1",1,"10.0.0.2",1,256]`:                  "fails: the protocol",
	})
}
