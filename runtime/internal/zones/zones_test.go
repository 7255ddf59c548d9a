package zones_test

import (
	"strconv"
	"testing"
	_ "time/tzdata"

	"github.com/pipec-dev/pipec/runtime/internal/zones"
)

func TestUnknownNamesNeitherFindNorHideAZone(t *testing.T) {
	const moreThanTheCaches = 2000
	for i := range moreThanTheCaches {
		if zones.Named("Europe/Paris") == nil {
			t.Fatalf("a zone is missing after %d unknown names", i)
		}
		name := "Nowhere/" + strconv.Itoa(i)
		if zones.Named(name) != nil {
			t.Fatalf("%s is a zone", name)
		}
	}
}
