package budget

import (
	"math"
	"syscall"
)

// DiskHeadroom is how much of the state folder's disk the disk buffers and the staged objects leave free, so that
// checkpoints and dead letters can still be written.
const DiskHeadroom = 2 << 20

// FreeDisk gives the free bytes of the file system that holds a path. If it cannot tell, it gives math.MaxInt64, so
// that the caller tries its write.
func FreeDisk(path string) int64 {
	var stat syscall.Statfs_t
	err := syscall.Statfs(path, &stat)
	if err != nil || stat.Blocks == 0 {
		return math.MaxInt64
	}
	return int64(stat.Bavail) * int64(stat.Bsize) //nolint:unconvert // Bsize is narrower on macOS
}
