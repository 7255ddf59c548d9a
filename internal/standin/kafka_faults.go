package standin

import (
	"net/netip"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// everyTime is the count of a fault that lasts until it is removed.
const everyTime = -1

// Deny answers producers that ask about a topic with an error, until the fault is removed. An empty topic
// stands for all topics.
func (k *Kafka) Deny(topic string, answer *kerr.Error) *kfake.FaultHandle {
	return k.Cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Metadata, kmsg.Produce}, Topic: topic, Err: answer, Count: everyTime})
}

// RefuseCompression answers compressed batches as the Standard tier of Azure Event Hubs does.
func (k *Kafka) RefuseCompression() {
	k.Cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Produce}, Err: kerr.UnsupportedForMessageFormat, Count: everyTime, When: isCompressed})
}

func isCompressed(request kmsg.Request) bool {
	const codecBits = 0b111
	for _, topic := range request.(*kmsg.ProduceRequest).Topics {
		for _, partition := range topic.Partitions {
			var batch kmsg.RecordBatch
			err := batch.ReadFrom(partition.Records)
			if err == nil && batch.Attributes&codecBits != 0 {
				return true
			}
		}
	}
	return false
}

// JudgeLogins offers one SASL mechanism, whose login must be a single message. accepts decides on each login.
func (k *Kafka) JudgeLogins(mechanism string, accepts func(message string) bool) {
	k.Cluster.ControlKey(kmsg.SASLHandshake.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		k.Cluster.KeepControl()
		response := request.ResponseKind().(*kmsg.SASLHandshakeResponse)
		response.SupportedMechanisms = []string{mechanism}
		if request.(*kmsg.SASLHandshakeRequest).Mechanism != mechanism {
			response.ErrorCode = kerr.UnsupportedSaslMechanism.Code
		}
		return response, nil, true
	})
	k.Cluster.ControlKey(kmsg.SASLAuthenticate.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		k.Cluster.KeepControl()
		response := request.ResponseKind().(*kmsg.SASLAuthenticateResponse)
		isAccepted := accepts(string(request.(*kmsg.SASLAuthenticateRequest).SASLAuthBytes))
		switch {
		case !isAccepted:
			response.ErrorCode = kerr.SaslAuthenticationFailed.Code
		case mechanism == "AWS_MSK_IAM":
			response.SASLAuthBytes = []byte(`{"version":"2020_10_22","request-id":"standin"}`)
		}
		return response, nil, true
	})
}

// Advertise sends clients to another address, as a broker with the wrong advertised.listeners does.
func (k *Kafka) Advertise(address netip.AddrPort) {
	host, port := address.Addr().String(), int32(address.Port())
	k.Cluster.ControlKey(kmsg.Metadata.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		k.Cluster.KeepControl()
		response := request.ResponseKind().(*kmsg.MetadataResponse)
		response.Brokers = []kmsg.MetadataResponseBroker{{Host: host, Port: port}}
		for _, topic := range request.(*kmsg.MetadataRequest).Topics {
			response.Topics = append(response.Topics, kmsg.MetadataResponseTopic{Topic: topic.Topic, Partitions: []kmsg.MetadataResponseTopicPartition{{}}})
		}
		return response, nil, true
	})
	k.Cluster.ControlKey(kmsg.FindCoordinator.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		k.Cluster.KeepControl()
		response := request.ResponseKind().(*kmsg.FindCoordinatorResponse)
		for _, key := range request.(*kmsg.FindCoordinatorRequest).CoordinatorKeys {
			response.Coordinators = append(response.Coordinators, kmsg.FindCoordinatorResponseCoordinator{Key: key, Host: host, Port: port})
		}
		return response, nil, true
	})
}
