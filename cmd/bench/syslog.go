package main

import (
	"context"
	"net"
	"os"
)

// streamLines is the floor of the syslog sink. It sends each line behind a fixed header.
func streamLines(context.Context) error {
	conn, err := net.Dial("tcp", os.Getenv("PEER"))
	if err != nil {
		return err
	}
	defer conn.Close()
	wrap := func(dst, line []byte) []byte {
		dst = append(dst, "<13>1 2026-01-01T00:00:00.123456Z - - - - - "...)
		return append(dst, line...)
	}
	return writeLines(conn, wrap)
}

// receiveLines counts the lines that come over one TCP connection.
func receiveLines(s *scene) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s.closeAtEnd(listener)
	var lines int
	counted := make(chan struct{})
	go func() {
		defer close(counted)
		conn, err := listener.Accept()
		if err == nil {
			defer conn.Close()
			lines = count(conn, "\n")
		}
	}()
	s.Env = append(s.Env, "PEER="+listener.Addr().String())
	s.delivered = func() int {
		// A sender may exit before its last lines have been read.
		<-counted
		return lines
	}
	return nil
}
