package main

import (
	"context"
	"net"
	"os"
	"sync/atomic"
)

// streamLines is the floor of the syslog sink. It sends each line behind a fixed header.
func streamLines(context.Context) error {
	conn, err := net.Dial("tcp", os.Getenv("PEER"))
	if err != nil {
		return err
	}
	defer conn.Close()
	wrap := func(dst, line []byte) []byte {
		return append(append(dst, "<13>1 2026-01-01T00:00:00.123456Z - - - - - "...), line...)
	}
	return inBlocks(wrap, func(block []byte) error {
		_, err := conn.Write(block)
		return err
	})
}

// receiveLines counts the lines that come over one TCP connection.
func receiveLines(s *scene) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	context.AfterFunc(s.ctx, func() { _ = listener.Close() })
	var lines atomic.Int64
	go func() {
		conn, err := listener.Accept()
		if err == nil {
			defer conn.Close()
			lines.Add(int64(count(conn, "\n")))
		}
	}()
	s.Env = append(s.Env, "PEER="+listener.Addr().String())
	s.delivered = func() int { return int(lines.Load()) }
	return nil
}
