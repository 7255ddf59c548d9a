//go:build !linux

package syslog

import "net"

// Other systems are not asked what has been acknowledged, so a link ends only when they give it up.

func hasUnacknowledged(*net.TCPConn) bool { return false }

func isSilent(*net.TCPConn) bool { return false }
