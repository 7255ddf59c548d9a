package ack_test

import (
	"math/rand/v2"
	"testing"

	"github.com/pipec-dev/pipec/runtime/ack"
)

func TestAnAckCompletesWithItsLastBranch(t *testing.T) {
	calls := 0
	owed := ack.New(func() { calls++ })
	owed.Retain().Settle()
	if calls != 0 {
		t.Fatal("it completed with a branch open")
	}
	owed.Settle()
	if calls != 1 {
		t.Fatalf("it completed %d times", calls)
	}
}

func TestASequenceCompletesOnlyWhatHasNoGapBeforeIt(t *testing.T) {
	const count = 50
	var sequence ack.Sequence
	var acks []*ack.Ack
	completed := 0
	for i := range count {
		acks = append(acks, sequence.Next(func() {
			if completed != i {
				t.Errorf("%d completed after %d others", i, completed)
			}
			completed++
		}))
	}
	isSettled, firstOpen := make([]bool, count+1), 0
	for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(count) {
		acks[i].Settle()
		isSettled[i] = true
		for isSettled[firstOpen] {
			firstOpen++
		}
		if completed != firstOpen {
			t.Fatalf("%d have completed, and the first open one is %d", completed, firstOpen)
		}
	}
}
