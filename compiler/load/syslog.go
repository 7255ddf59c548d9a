package load

// checkSyslogSink reports keys that cannot work.
func (l *loader) checkSyslogSink(n *node) {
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
