package model

import (
	"net"
	"strconv"
)

// Listener is where a push source listens.
type Listener struct {
	// Port is 0 if only the environment says.
	Port int
	// Protocol is "tcp" or "udp".
	Protocol string
	// Host is empty for every interface. Env names the variable that can change the address, if there is one.
	Host, Env string
}

// Listener reports false for a source that has none.
func (s *Source) Listener() (Listener, bool) {
	l, address := Listener{Protocol: "tcp"}, ""
	switch listen := Lookup(s.Config, "listen").(type) {
	case ConfigString:
		address = listen.Value
	case ConfigEnv:
		if l.Env = listen.Name; listen.Default != nil {
			address = *listen.Default
		}
	default:
		return l, false
	}
	if protocol, ok := Lookup(s.Config, "protocol").(ConfigString); ok {
		l.Protocol = protocol.Value
	}
	host, port, _ := net.SplitHostPort(address) // a bad address has no port
	l.Port, _ = strconv.Atoi(port)
	l.Host = host
	return l, true
}
