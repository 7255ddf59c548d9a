package program

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// boundGarbage keeps the process within twice limits.memory. By itself the collector lets garbage grow as large
// as what is live, on top of it. Under the ceiling nothing changes, and a GOMEMLIMIT comes first.
func boundGarbage(memory int64) {
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	const smallest = 64 << 20
	ceiling := max(memory*11/8, smallest)
	debug.SetMemoryLimit(ceiling)
	afterEachCollection(func() {
		// Tables and the state of steps are outside limits.memory. A ceiling under them would only burn CPU.
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		debug.SetMemoryLimit(max(ceiling, int64(live[0].Value.Uint64())*5/4))
	})
}

func afterEachCollection(f func()) {
	// The object has a pointer, so that it shares its memory with no other.
	runtime.AddCleanup(new(*byte), func(struct{}) {
		f()
		afterEachCollection(f)
	}, struct{}{})
}
