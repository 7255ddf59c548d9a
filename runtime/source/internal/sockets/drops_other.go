//go:build !linux

package sockets

import "net"

// droppedBy gives 0, since only Linux counts for each socket.
func droppedBy(*net.UDPConn) uint32 { return 0 }
