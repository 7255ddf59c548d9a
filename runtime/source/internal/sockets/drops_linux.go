package sockets

import (
	"net"
	"unsafe"

	"golang.org/x/sys/unix"
)

// droppedBy gives how many datagrams the socket has dropped, or 0 if it does not say. See SO_MEMINFO in
// linux/sock_diag.h.
func droppedBy(socket *net.UDPConn) uint32 {
	var figures [unix.SK_MEMINFO_VARS]uint32
	size := uint32(unsafe.Sizeof(figures))
	raw, err := socket.SyscallConn()
	if err == nil {
		_ = raw.Control(func(fd uintptr) {
			_, _, _ = unix.Syscall6(unix.SYS_GETSOCKOPT, fd, unix.SOL_SOCKET, unix.SO_MEMINFO, uintptr(unsafe.Pointer(&figures)), uintptr(unsafe.Pointer(&size)), 0)
		})
	}
	return figures[unix.SK_MEMINFO_DROPS]
}
