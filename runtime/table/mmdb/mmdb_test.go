package mmdb

import (
	"bytes"
	"math/big"
	"net"
	"net/netip"
	"testing"

	"github.com/maxmind/mmdbwriter"
	"github.com/maxmind/mmdbwriter/mmdbtype"

	"github.com/pipec-dev/pipec/runtime/value"
)

func fileOf(t testing.TB, ipVersion int, rows map[string]mmdbtype.DataType) []byte {
	tree, err := mmdbwriter.New(mmdbwriter.Options{DatabaseType: "Test", IPVersion: ipVersion, IncludeReservedNetworks: true})
	if err != nil {
		t.Fatal(err)
	}
	for cidr, row := range rows {
		_, network, _ := net.ParseCIDR(cidr)
		err = tree.Insert(network, row)
		if err != nil {
			t.Fatal(err)
		}
	}
	var file bytes.Buffer
	_, err = tree.WriteTo(&file)
	if err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func newContext() *value.Context {
	return &value.Context{Limits: value.Limits{EventSize: 1 << 20, Depth: 8}}
}

func TestRows(t *testing.T) {
	huge := mmdbtype.Uint128(*new(big.Int).Lsh(big.NewInt(1), 100))
	names := mmdbtype.Map{"en": mmdbtype.String(`Kö"ln`)}
	db, err := Open(fileOf(t, 6, map[string]mmdbtype.DataType{
		"10.1.0.0/16": mmdbtype.Map{"city": names, "in": mmdbtype.Slice{names, mmdbtype.Slice{}, mmdbtype.Map{}}},
		"2001:db8::/32": mmdbtype.Map{"all": mmdbtype.Slice{
			mmdbtype.Bool(true), mmdbtype.Bytes("hi"), mmdbtype.Float32(0.1), mmdbtype.Float64(-50.9375),
			mmdbtype.Int32(-1), mmdbtype.Uint16(2), mmdbtype.Uint64(1 << 63), &huge,
		}},
		"10.2.0.0/16": mmdbtype.String("bare"),
	}))
	if err != nil {
		t.Fatal(err)
	}
	for address, want := range map[string]string{
		"10.1.2.3":    `{"city":{"en":"Kö\"ln"},"in":[{"en":"Kö\"ln"},[],{}]}`,
		"2001:db8::1": `{"all":[true,"aGk=",0.1,-50.9375,-1,2,9223372036854775808,1267650600228229401496703205376]}`,
		"10.2.0.1":    `{"value":"bare"}`,
		"10.3.0.1":    "",
	} {
		// The second time, the row comes from the cache.
		for range 2 {
			got, err := db.Row(newContext(), netip.MustParseAddr(address))
			if got != want || err != nil {
				t.Errorf("%s gives %s and %v, want %s", address, got, err, want)
			}
		}
	}
}

func TestAnIPv4FileHasNoIPv6Address(t *testing.T) {
	db, err := Open(fileOf(t, 4, map[string]mmdbtype.DataType{"10.0.0.0/8": mmdbtype.Map{}}))
	if err != nil {
		t.Fatal(err)
	}
	row, err := db.Row(newContext(), netip.MustParseAddr("a00::1"))
	if row != "" || err != nil {
		t.Errorf("got %q and %v", row, err)
	}
}

func TestBrokenFiles(t *testing.T) {
	var deep mmdbtype.DataType = mmdbtype.Map{}
	for range 20 {
		deep = mmdbtype.Map{"a": deep}
	}
	file := fileOf(t, 4, map[string]mmdbtype.DataType{"10.0.0.0/8": deep})
	for _, content := range [][]byte{nil, []byte("ip,site\n"), file[:len(file)/2], file[:len(file)-5]} {
		_, err := Open(content)
		if err == nil {
			t.Errorf("a file of %d bytes is taken", len(content))
		}
	}
	db, err := Open(file)
	if err != nil {
		t.Fatal(err)
	}
	_, err = db.Row(newContext(), netip.MustParseAddr("10.0.0.1"))
	if err == nil {
		t.Error("a row beyond limits.depth is taken")
	}
}
