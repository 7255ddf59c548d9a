package live

import "golang.org/x/sys/unix"

// pipeSize lets one read fill the core's buffer. The usual 64 KiB makes for eight times the batches.
const pipeSize = 1 << 20

// enlargePipe gives a pipe a buffer of pipeSize. It does nothing if fd is not a pipe, or if the system refuses.
func enlargePipe(fd int) {
	size, err := unix.FcntlInt(uintptr(fd), unix.F_GETPIPE_SZ, 0)
	if err == nil && size < pipeSize {
		_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETPIPE_SZ, pipeSize)
	}
}
