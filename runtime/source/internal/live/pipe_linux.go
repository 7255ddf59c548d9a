package live

import "golang.org/x/sys/unix"

// pipeSize lets one read fill the core's buffer. The usual 64 KiB makes for eight times the batches.
const pipeSize = 1 << 20

// enlargePipe does nothing to what is no pipe, or where the system refuses.
func enlargePipe(fd int) {
	if size, err := unix.FcntlInt(uintptr(fd), unix.F_GETPIPE_SZ, 0); err == nil && size < pipeSize {
		_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETPIPE_SZ, pipeSize)
	}
}
