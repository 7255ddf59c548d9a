package kafka

import (
	"errors"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kgo"
)

// errFetchFull makes the client keep the batches that it has unpacked, and fetch the others again.
var errFetchFull = errors.New("the fetched records have taken their share of limits.memory")

const (
	// One round of fetches may unpack to 1/fetchFraction of limits.memory. Two rounds are in memory at a time: one is
	// being submitted while the client fetches the next.
	fetchFraction = 8
	// Brokers send a batch that is larger than a fetch all the same.
	smallestFetch = 16 << 10
	firstFetch    = 256 << 10
	largestFetch  = 16 << 20
	// partitionFetch is the client's own default.
	partitionFetch = 1 << 20
)

// fetchBudget bounds a client's fetches by what they unpack to, where Kafka's own limits count packed bytes.
// It adapts the size of a fetch to the data, and stops the unpacking of one that turns out too large.
type fetchBudget struct {
	kgo.Decompressor
	limit int64
	// packed and unpacked count the batches since the last poll.
	packed, unpacked atomic.Int64
	fetchSize        int64
}

func newFetchBudget(memory int64, members int) *fetchBudget {
	limit := max(memory/fetchFraction/int64(members), 4*firstFetch)
	return &fetchBudget{Decompressor: kgo.DefaultDecompressor(), limit: limit, fetchSize: firstFetch}
}

func (f *fetchBudget) options() []kgo.Opt {
	return []kgo.Opt{kgo.WithDecompressor(f), kgo.WithHooks(f), kgo.FetchMaxBytes(firstFetch), kgo.FetchMaxPartitionBytes(firstFetch)}
}

// Decompress implements kgo.Decompressor.
func (f *fetchBudget) Decompress(packed []byte, codec kgo.CompressionCodecType) ([]byte, error) {
	if f.unpacked.Load() > f.limit {
		return nil, errFetchFull
	}
	return f.Decompressor.Decompress(packed, codec)
}

// OnFetchBatchRead implements kgo.HookFetchBatchRead.
func (f *fetchBudget) OnFetchBatchRead(_ kgo.BrokerMetadata, _ string, _ int32, batch kgo.FetchBatchMetrics) {
	if batch.NumRecords > 0 {
		f.packed.Add(int64(batch.CompressedBytes))
		f.unpacked.Add(int64(batch.UncompressedBytes + batch.NumRecords*recordCost))
	}
}

// polled must be called after each poll. It sizes the next fetches so that one from each broker would together unpack
// to half of the limit.
func (f *fetchBudget) polled(client *kgo.Client) {
	packed, unpacked := f.packed.Swap(0), f.unpacked.Swap(0)
	if unpacked == 0 {
		return
	}
	brokers := int64(max(len(client.DiscoveredBrokers()), 1))
	fitting := int64(float64(f.limit/2/brokers) * float64(packed) / float64(unpacked))
	f.fetchSize = max(min(fitting, 2*f.fetchSize, largestFetch), smallestFetch)
	client.UpdateFetchMaxBytes(int32(f.fetchSize), int32(min(f.fetchSize, partitionFetch)))
}
