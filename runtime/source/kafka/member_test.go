package kafka

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pipec-dev/pipec/runtime/driver"
)

func TestAnOffsetIsDeliveredOnlyAfterAllBeforeIt(t *testing.T) {
	var records []*kgo.Record
	for offset := range int64(3) {
		records = append(records, &kgo.Record{Offset: 10 + offset, Value: make([]byte, driver.ParcelSize/2)})
	}
	p := newPartition(partitionID{topic: "logs"}, kgo.EpochOffset{Offset: 10}, 10)
	runs := new(member).appendRuns(nil, p, records)
	if len(runs) != 2 {
		t.Fatalf("the records make %d parcels", len(runs))
	}
	runs[1].ack.Settle()
	if p.delivered.Offset != 10 {
		t.Errorf("the offset is %d before the first parcel is delivered", p.delivered.Offset)
	}
	runs[0].ack.Settle()
	if p.delivered.Offset != 13 {
		t.Errorf("the offset is %d after both are delivered", p.delivered.Offset)
	}
}
