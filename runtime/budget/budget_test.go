package budget_test

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pipec-dev/pipec/runtime/budget"
)

const mebibyte = 1 << 20

func TestAnAccountKeepsItsShareWhenAnotherHasTakenTheRest(t *testing.T) {
	memory := budget.NewMemory(64*mebibyte, mebibyte)
	greedy, quiet := memory.NewAccount(), memory.NewAccount()
	for greedy.TryTake(mebibyte) {
	}
	taken := 0
	for quiet.TryTake(mebibyte) {
		taken++
	}
	if taken != 8 || memory.Used() > 64*mebibyte {
		t.Errorf("the second account got %d MiB, of %d bytes in all", taken, memory.Used())
	}
}

func TestAnInputLargerThanTheLimitEntersAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		account := budget.NewMemory(mebibyte, mebibyte).NewAccount()
		account.Add(1)
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		err := account.Take(ctx, 5*mebibyte)
		if err == nil {
			t.Fatal("it entered beside another")
		}
		time.AfterFunc(time.Minute, func() { account.Add(-1) })
		err = account.Take(t.Context(), 5*mebibyte)
		if err != nil {
			t.Fatal(err)
		}
	})
}

func TestClaimsThatOutgrowTheLimitTogetherAllFinishWithinIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const limit, message = 64 * mebibyte, 24 * mebibyte
		memory := budget.NewMemory(limit, 4*mebibyte)
		var senders sync.WaitGroup
		for _, account := range []*budget.Account{memory.NewAccount(), memory.NewAccount(), memory.NewAccount()} {
			for range 20 {
				senders.Go(func() {
					claim := account.NewClaim(time.Second, func() { t.Error("a sender was cut off for one no faster") })
					defer claim.Release()
					for size := mebibyte; size <= message; size += mebibyte {
						err := claim.Grow(t.Context(), size)
						if err != nil || memory.Used() > limit {
							t.Errorf("%d bytes are in use (%v)", memory.Used(), err)
						}
						time.Sleep(time.Second)
					}
				})
			}
		}
		senders.Wait()
		if memory.Used() != 0 {
			t.Errorf("%d bytes are still counted", memory.Used())
		}
	})
}

func TestStalledClaimsGiveWayToAFastOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		account := budget.NewMemory(64*mebibyte, 16*mebibyte).NewAccount()
		var cutOff atomic.Int32
		for hasRoom := true; hasRoom; {
			var stalled *budget.Claim
			stalled = account.NewClaim(2*time.Second, func() {
				cutOff.Add(1)
				go stalled.Release()
			})
			hasRoom = stalled.TryGrow(mebibyte)
		}
		fast := account.NewClaim(0, nil)
		isGrown := fast.TryGrow(budget.SmallClaim)
		if !isGrown {
			t.Error("a small claim has to wait")
		}
		ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
		defer cancel()
		err := fast.Grow(ctx, 4*mebibyte)
		if err != nil || cutOff.Load() > 8 {
			t.Errorf("the fast claim gave %v, and %d were cut off", err, cutOff.Load())
		}
	})
}

func TestSharesOfDescriptorsFitTheLimitTogether(t *testing.T) {
	for _, limit := range []int{64, 256, 1024, 1 << 20} {
		descriptors := budget.NewDescriptors(limit)
		descriptors.Reserve(8)
		shares := []budget.Share{descriptors.NewShare(), descriptors.NewShare(), descriptors.NewShare()}
		if total := len(shares) * shares[0].Limit(); total+8+budget.AdminConnections > limit || total < limit/5 {
			t.Errorf("the shares have %d of %d", total, limit)
		}
	}
}

func TestANewConnectionTakesThePlaceOfAnIdleOneAndNotOfAHeldOne(t *testing.T) {
	listener, err := budget.NewConnections(func() int { return 2 }).Listen("tcp", "127.0.0.1:0", func(int) {})
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	connect := func() (client net.Conn, server *budget.Conn) {
		client, dialErr := net.Dial("tcp", listener.Addr().String())
		accepted, acceptErr := listener.Accept()
		err := errors.Join(dialErr, acceptErr)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _, _ = client.Close(), accepted.Close() })
		return client, accepted.(*budget.Conn)
	}
	_, held := connect()
	held.Hold()
	idle, _ := connect()
	connect()
	_, err = idle.Read(make([]byte, 1))
	if !errors.Is(err, io.EOF) {
		t.Errorf("the idle connection gives %v", err)
	}
	_, err = held.Write([]byte("x"))
	if err != nil {
		t.Errorf("the held connection gives %v", err)
	}
}
