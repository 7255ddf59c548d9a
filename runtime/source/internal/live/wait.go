package live

import (
	"runtime"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// forever is the timeout of a wait that has no deadline. When it ends, the wait is simply repeated.
const forever = time.Hour

// awaitReadable waits until one of the descriptors can be read, and reports whether the first can.
func awaitReadable(timeout time.Duration, fds []int) (bool, error) {
	// On macOS poll refuses terminals, and select takes only low descriptors.
	highest := slices.Max(fds)
	if runtime.GOOS == "darwin" && highest < unix.FD_SETSIZE {
		var set unix.FdSet
		for _, fd := range fds {
			set.Set(fd)
		}
		limit := unix.NsecToTimeval(timeout.Nanoseconds())
		_, err := unix.Select(highest+1, &set, nil, nil, &limit)
		return err == nil && set.IsSet(fds[0]), err
	}
	polled := make([]unix.PollFd, 0, 2)
	for _, fd := range fds {
		polled = append(polled, unix.PollFd{Fd: int32(fd), Events: unix.POLLIN})
	}
	_, err := unix.Poll(polled, int(timeout.Milliseconds())+1)
	return err == nil && polled[0].Revents != 0, err
}
