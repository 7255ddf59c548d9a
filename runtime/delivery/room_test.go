package delivery

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
)

// Packages internal/simulation and sink/internal/post test whole sinks, with outages and refusals.

func TestFreedRoomWakesEveryWaiter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRoom(10)
		r.add(15)
		var passed atomic.Int32
		for range 3 {
			go func() {
				r.wait()
				passed.Add(1)
			}()
		}
		for _, step := range []struct{ freed, want int }{{5, 0}, {1, 3}} {
			r.add(-step.freed)
			synctest.Wait()
			if int(passed.Load()) != step.want {
				t.Errorf("with %d bytes used, %d have passed, want %d", r.used.Load(), passed.Load(), step.want)
			}
		}
	})
}
