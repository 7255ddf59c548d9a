package standin

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pipec-dev/pipec/compiler/model"
)

// Servers are all the stand-ins, for one spec.
type Servers struct {
	// Env has the variables that lead to them, as NAME=value.
	Env    []string
	kafka  *Kafka
	pubsub *PubSub
	aws    *AWS
}

// literals gives a setting's texts, taking defaults for variables.
func literals(config model.Config) (texts []string) {
	switch config := config.(type) {
	case model.ConfigString:
		return []string{config.Value}
	case model.ConfigEnv:
		if config.Default != nil {
			return []string{*config.Default}
		}
	case model.ConfigList:
		for _, element := range config {
			texts = append(texts, literals(element)...)
		}
	}
	return texts
}

// StartFor starts the servers with what a spec's sources read, and sends them the inputs of its tests.
func StartFor(spec *model.Spec) (*Servers, error) {
	names := map[string][]string{}
	for _, source := range spec.Sources {
		for _, key := range []string{"topics", "subscription"} {
			names[key] = slices.Compact(slices.Sorted(slices.Values(append(names[key], literals(model.Lookup(source.Config, key))...))))
		}
	}
	var listeners [3]*Listener
	var errs [3]error
	for i := range listeners {
		listeners[i], errs[i] = Listen("0")
		if errs[i] != nil {
			return nil, errs[i]
		}
	}
	s := &Servers{Env: []string{
		"KAFKA_BROKER=" + listeners[0].Address(), "PUBSUB_EMULATOR_HOST=" + listeners[1].Address(),
		"AWS_ENDPOINT_URL=http://" + listeners[2].Address(), "QUEUE_URL=http://" + listeners[2].Address() + "/0/logs",
		"AWS_REGION=us-east-1", "AWS_ACCESS_KEY_ID=example", "AWS_SECRET_ACCESS_KEY=example", "AWS_EC2_METADATA_DISABLED=true",
	}}
	s.kafka, errs[0] = StartKafka(listeners[0], names["topics"])
	s.pubsub, errs[1] = StartPubSub(listeners[1], names["subscription"]...)
	s.aws, errs[2] = StartAWS(listeners[2], 30*time.Second)
	err := errors.Join(errs[:]...)
	for _, test := range spec.Tests {
		for i, input := range test.Inputs {
			if at := slices.IndexFunc(spec.Sources, func(source *model.Source) bool { return source.Name == input.Source.Value }); at >= 0 && err == nil {
				err = s.send(spec.Sources[at], input, fmt.Sprint(test.Name, "/", i))
			}
		}
	}
	return s, err
}

func (s *Servers) send(source *model.Source, input model.TestInput, name string) error {
	var meta struct {
		Topic, Key          string
		Headers, Attributes map[string]string
	}
	payload, err := input.Payload()
	err = errors.Join(err, json.Unmarshal([]byte(input.Meta.Value), &meta))
	if err != nil {
		return err
	}
	switch source.Driver.Name {
	case "kafka":
		record := &kgo.Record{Topic: cmp.Or(append([]string{meta.Topic}, literals(model.Lookup(source.Config, "topics"))...)...), Key: []byte(meta.Key), Value: payload}
		for key, text := range meta.Headers {
			record.Headers = append(record.Headers, kgo.RecordHeader{Key: key, Value: []byte(text)})
		}
		return s.kafka.Produce(record)
	case "gcp_pubsub":
		for _, subscription := range literals(model.Lookup(source.Config, "subscription")) {
			s.pubsub.Publish(subscription, string(payload), meta.Attributes)
		}
	case "aws_s3":
		defer s.aws.Send("logs", Notification(cmp.Or(meta.Key, name)), meta.Attributes)
		return s.aws.Put(cmp.Or(meta.Key, name), string(payload))
	}
	return nil
}

// Stop ends the servers.
func (s *Servers) Stop() {
	s.kafka.Cluster.Close()
	s.pubsub.Stop()
	s.aws.Stop()
}
