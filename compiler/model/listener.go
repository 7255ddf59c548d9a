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

// Listen gives the address that the spec states, or the default of the variable that holds it.
func (s *Source) Listen() Text {
	switch listen := Lookup(s.Config, "listen").(type) {
	case ConfigString:
		return Text(listen)
	case ConfigEnv:
		if listen.Default != nil {
			return Text{Value: *listen.Default, Pos: s.Pos}
		}
	}
	return Text{Pos: s.Pos}
}

// HasUnixSocket reports whether the source listens on a path.
func (s *Source) HasUnixSocket() bool {
	protocol, _ := Lookup(s.Config, "protocol").(ConfigString)
	return protocol.Value == "unix"
}

// Listener gives the address of a source's network listener. It reports false if the source has none.
func (s *Source) Listener() (Listener, bool) {
	l := Listener{Protocol: "tcp"}
	if s.HasUnixSocket() {
		return l, false
	}
	switch listen := Lookup(s.Config, "listen").(type) {
	case ConfigString:
	case ConfigEnv:
		l.Env = listen.Name
	default:
		return l, false
	}
	if protocol, ok := Lookup(s.Config, "protocol").(ConfigString); ok {
		l.Protocol = protocol.Value
	}
	host, port, _ := net.SplitHostPort(s.Listen().Value) // a bad address has no port
	l.Port, _ = strconv.Atoi(port)
	l.Host = host
	return l, true
}
