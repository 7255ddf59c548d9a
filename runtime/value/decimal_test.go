package value

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestDecimalsAreReadAsStrconvDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50000 {
		text := fmt.Sprintf("%d.%0*d", random.Uint64()>>random.IntN(65), random.IntN(10), random.Uint32()>>random.IntN(33))
		want, _ := strconv.ParseFloat(text, 64)
		got, _ := JSON(text).Number()
		if got.Float64() != want {
			t.Fatalf("%s is read as %v", text, got.Float64())
		}
	}
}
