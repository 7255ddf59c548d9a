package keeper_test

import (
	"errors"
	"log/slog"
	"syscall"
	"testing"

	"github.com/pipec-dev/pipec/runtime/ack"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/step/internal/keeper"
)

func TestInputIsAcknowledgedOnlyByASaveThatCounts(t *testing.T) {
	for _, test := range []struct {
		name               string
		firstSave          error
		afterFirst, atLast bool
	}{
		{"a save that succeeds", nil, true, true},
		{"a full disk, which a later save makes up for", syscall.ENOSPC, false, true},
		{"any other error, after which no save counts", errors.New("broken"), false, false},
	} {
		g := flow.NewGraph(flow.Options{Limits: driver.Limits{EventSize: 1 << 10, Memory: 64 << 20}, Log: slog.New(slog.DiscardHandler)})
		result := test.firstSave
		k := keeper.New(g.Component("pipelines.p"), func() error { return result })
		isAcknowledged := false
		k.SettleAfterSave(ack.New(func() { isAcknowledged = true }))
		if isAcknowledged {
			t.Errorf("%s: acknowledged before any save", test.name)
		}
		k.Save()
		if isAcknowledged != test.afterFirst {
			t.Errorf("%s: acknowledged is %v after the first save", test.name, isAcknowledged)
		}
		result = nil
		k.Save()
		if isAcknowledged != test.atLast {
			t.Errorf("%s: acknowledged is %v after the second save", test.name, isAcknowledged)
		}
	}
}
