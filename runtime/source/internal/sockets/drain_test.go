package sockets

import (
	"errors"
	"net"
	"os"
	"testing"
	"testing/synctest"
	"time"
)

func TestAfterAStopASenderIsReadUntilItPausesOrHasHadItsTime(t *testing.T) {
	for gap, want := range map[time.Duration]error{stopGrace / 2: errStillSending, 2 * stopGrace: os.ErrDeadlineExceeded} {
		synctest.Test(t, func(t *testing.T) {
			conn, sender := net.Pipe()
			defer time.Sleep(gap) // the sender must see the end
			defer conn.Close()
			go func() {
				for {
					_, err := sender.Write([]byte("x"))
					if err != nil {
						return
					}
					time.Sleep(gap)
				}
			}()
			input := &draining{conn: conn, stop: &stop{at: time.Now(), buffered: senderBuffer}}
			var err error
			for err == nil {
				_, err = input.read(time.Time{}, func() (int, error) { return conn.Read(make([]byte, 1)) })
			}
			if !errors.Is(err, want) || input.bytes == 0 {
				t.Errorf("with a gap of %v: %d bytes and %v, want %v", gap, input.bytes, err, want)
			}
		})
	}
}
