package batch_test

import (
	"testing"

	"github.com/pipec-dev/pipec/runtime/ack"
	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/internal/batch"
)

func TestAChildKeepsItsParentsMemoryAndAcknowledgement(t *testing.T) {
	memory := budget.NewMemory(1<<20, 1<<10)
	isDelivered := false
	parent := batch.New(batch.Lineage{Account: memory.NewAccount()}, ack.New(func() { isDelivered = true }))
	parent.Charge(100)
	child := parent.NewChild(parent.Ack, 0)
	parent.Finish()
	if memory.Used() != 100 || isDelivered {
		t.Errorf("with a child: %d bytes are used, and delivered is %v", memory.Used(), isDelivered)
	}
	owed := child.Ack
	child.Release()
	if memory.Used() != 0 || isDelivered {
		t.Errorf("once written: %d bytes are used, and delivered is %v", memory.Used(), isDelivered)
	}
	owed.Settle()
	if !isDelivered {
		t.Error("it is not delivered after the last branch")
	}
}
