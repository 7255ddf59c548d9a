package ocsf

import (
	"math/rand/v2"
	"net/netip"
	"strings"
	"testing"
)

func TestAnAddressIsWhatNetipTakes(t *testing.T) {
	parts := []string{"0", "1", "10", "192", "255", "256", "00", "01", "1000", "", "a", "::1", "1%e", " 1"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 50000 {
		var chosen []string
		for range 1 + random.IntN(5) {
			chosen = append(chosen, parts[random.IntN(len(parts))])
		}
		text := strings.Join(chosen, ".")
		_, err := netip.ParseAddr(text)
		if isIP(text) != (err == nil) {
			t.Fatalf("isIP(%q) is %v", text, isIP(text))
		}
	}
}
