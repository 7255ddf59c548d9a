package program

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// boundGarbage sets the garbage collector's soft limit, to keep the process within twice limits.memory. By default the
// heap may grow to twice what is live. It does nothing if the user has set GOMEMLIMIT.
func boundGarbage(memory int64) {
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	const smallest = 64 << 20
	ceiling := max(memory*11/8, smallest)
	debug.SetMemoryLimit(ceiling)
	afterEachCollection(func() {
		// Tables and the state of steps are outside limits.memory, so more than the ceiling may be live. The limit
		// then rises with them, or the collector would run without pause.
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		debug.SetMemoryLimit(max(ceiling, int64(live[0].Value.Uint64())*5/4))
	})
}

func afterEachCollection(f func()) {
	// The cleanup runs when the next collection frees this object. It holds a pointer, since the runtime packs small
	// objects without pointers together, and frees them only together.
	runtime.AddCleanup(new(*byte), func(struct{}) {
		f()
		afterEachCollection(f)
	}, struct{}{})
}
