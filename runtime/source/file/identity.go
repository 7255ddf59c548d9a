package file

import (
	"io/fs"
	"syscall"
)

// identity tells files apart whatever their names, for as long as they exist.
type identity struct {
	Device uint64 `json:"device"`
	Inode  uint64 `json:"inode"`
}

func identify(info fs.FileInfo) identity {
	stat := info.Sys().(*syscall.Stat_t)
	return identity{uint64(stat.Dev), stat.Ino} //nolint:unconvert // Dev is narrower on macOS
}
