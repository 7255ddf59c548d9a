package standin

import (
	"context"
	"errors"

	"cloud.google.com/go/pubsub/v2/apiv1/pubsubpb"
	"cloud.google.com/go/pubsub/v2/pstest"
	"google.golang.org/grpc"
)

// Project is the Google Cloud project of the stand-in.
const Project = "example"

// PubSub is a Pub/Sub server, for PUBSUB_EMULATOR_HOST.
type PubSub struct {
	*Listener
	Fake   *pstest.Server
	server *grpc.Server
}

// StartPubSub serves a topic and a subscription for each name.
func StartPubSub(listener *Listener, names ...string) (p *PubSub, err error) {
	p = &PubSub{Listener: listener, Fake: pstest.NewServerWithAddress("127.0.0.1:0"), server: grpc.NewServer()}
	// The fake has a port of its own. Serving it again on the listener lets a test cut its connections.
	pubsubpb.RegisterPublisherServer(p.server, &p.Fake.GServer)
	pubsubpb.RegisterSubscriberServer(p.server, &p.Fake.GServer)
	go func() { _ = p.server.Serve(listener) }() // it ends with Stop
	for _, name := range names {
		createErr := p.create(name)
		err = errors.Join(err, createErr)
	}
	return p, err
}

// create makes a topic, and a subscription of the same name.
func (p *PubSub) create(name string) error {
	_, err := p.Fake.GServer.CreateTopic(context.Background(), &pubsubpb.Topic{Name: topicName(name)})
	if err != nil {
		return err
	}
	_, err = p.Fake.GServer.CreateSubscription(context.Background(), &pubsubpb.Subscription{
		Name:               "projects/" + Project + "/subscriptions/" + name,
		Topic:              topicName(name),
		AckDeadlineSeconds: 10,
	})
	return err
}

func topicName(name string) string { return "projects/" + Project + "/topics/" + name }

// Publish adds a message.
func (p *PubSub) Publish(topic, data string, attributes map[string]string) {
	p.Fake.Publish(topicName(topic), []byte(data), attributes)
}

// Stop ends the server.
func (p *PubSub) Stop() {
	p.server.Stop()
	_ = p.Fake.Close()
}
