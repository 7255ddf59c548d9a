package syslog

import (
	"net"
	"time"

	"golang.org/x/sys/unix"
)

// hasUnacknowledged reports whether the other machine still lacks some of what was written. It is true after a close.
func hasUnacknowledged(conn *net.TCPConn) bool {
	queued := 1
	inspect(conn, func(socket int) {
		// A system that cannot tell gives 0.
		queued, _ = unix.IoctlGetInt(socket, unix.SIOCOUTQ)
	})
	return queued > 0
}

// isSilent reports whether the other machine has left several packets in a row unanswered, for quietTime. A receiver
// that is only slow to read is not silent, since its system still answers the probes of its window.
func isSilent(conn *net.TCPConn) (silent bool) {
	inspect(conn, func(socket int) {
		info, err := unix.GetsockoptTCPInfo(socket, unix.IPPROTO_TCP, unix.TCP_INFO)
		if err == nil {
			silence := time.Duration(info.Last_ack_recv) * time.Millisecond
			silent = silence >= quietTime && max(info.Retransmits, info.Probes) >= tcpProbes
		}
	})
	return silent
}

// inspect calls look, unless the connection is closed.
func inspect(conn *net.TCPConn, look func(socket int)) {
	raw, err := conn.SyscallConn()
	if err == nil {
		_ = raw.Control(func(socket uintptr) { look(int(socket)) })
	}
}
