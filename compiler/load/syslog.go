package load

import (
	"net"
	"strconv"
)

// checkSyslogSink reports keys that cannot work.
func (l *loader) checkSyslogSink(n *node) {
	address := n.get("address")
	if address.string() != "" && !isHostAndPort(address.string()) {
		l.refuse(address.pos, "%s must be a host and a port", address.path()).Help = `write it as "logs.example.com:514", and choose the transport with protocol and tls`
	}
	if n.get("protocol").string() != "udp" {
		return
	}
	if n.get("tls") != nil {
		l.refuse(n.get("tls").pos, "%s cannot have tls over UDP", n.path()).Help = `write protocol: "tcp"`
	}
	if n.get("framing") != nil {
		l.refuse(n.get("framing").pos, "%s cannot have framing over UDP, where each message is one datagram", n.path()).Help = "remove framing"
	}
}

func isHostAndPort(address string) bool {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return false
	}
	number, err := strconv.ParseUint(port, 10, 16)
	return err == nil && number != 0 && host != ""
}
