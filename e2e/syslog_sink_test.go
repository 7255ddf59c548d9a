package e2e_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
)

func syslogDownstream(t *testing.T) downstream {
	var taken inbox
	listener := listen(t)
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go readSyslog(conn, &taken)
		}
	}()
	return downstream{`{driver: "syslog", address: {env: "PEER"}}`, []string{"PEER=" + listener.Address()}, listener, taken.received, nil}
}

// readSyslog takes the texts of messages that start with their length.
func readSyslog(conn net.Conn, taken *inbox) {
	defer conn.Close()
	stream := bufio.NewReader(conn)
	for {
		var size int
		_, err := fmt.Fscanf(stream, "%d ", &size)
		if err != nil {
			return
		}
		message := make([]byte, size)
		_, err = io.ReadFull(stream, message)
		if err != nil {
			return
		}
		_, text, _ := strings.Cut(string(message), " - - - - - ")
		taken.add(text)
	}
}
