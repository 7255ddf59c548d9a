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

// settingOfSources gives the distinct texts that a setting has in any of a spec's sources.
func settingOfSources(spec *model.Spec, key string) []string {
	var texts []string
	for _, source := range spec.Sources {
		texts = append(texts, literals(model.Lookup(source.Config, key))...)
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}

// The queue that announces new objects, and how long it hides a message that has been received.
const (
	queueName       = "logs"
	queueVisibility = 30 * time.Second
)

// StartFor starts the servers with what a spec's sources read, and sends them the inputs of its tests.
func StartFor(spec *model.Spec) (*Servers, error) {
	kafkaListener, kafkaErr := Listen("0")
	pubsubListener, pubsubErr := Listen("0")
	awsListener, awsErr := Listen("0")
	err := errors.Join(kafkaErr, pubsubErr, awsErr)
	if err != nil {
		return nil, err
	}
	awsURL := "http://" + awsListener.Address()
	s := &Servers{Env: []string{
		"KAFKA_BROKER=" + kafkaListener.Address(),
		"PUBSUB_EMULATOR_HOST=" + pubsubListener.Address(),
		"AWS_ENDPOINT_URL=" + awsURL,
		"QUEUE_URL=" + awsURL + "/0/" + queueName,
		"AWS_REGION=us-east-1",
		"AWS_ACCESS_KEY_ID=example",
		"AWS_SECRET_ACCESS_KEY=example",
		"AWS_EC2_METADATA_DISABLED=true",
	}}
	s.kafka, kafkaErr = StartKafka(kafkaListener, settingOfSources(spec, "topics"))
	s.pubsub, pubsubErr = StartPubSub(pubsubListener, settingOfSources(spec, "subscription")...)
	s.aws, awsErr = StartAWS(awsListener, queueVisibility)
	err = errors.Join(kafkaErr, pubsubErr, awsErr)
	if err != nil {
		return s, err
	}
	err = s.sendTestInputs(spec)
	return s, err
}

func (s *Servers) sendTestInputs(spec *model.Spec) error {
	for _, test := range spec.Tests {
		for i, input := range test.Inputs {
			at := slices.IndexFunc(spec.Sources, func(source *model.Source) bool { return source.Name == input.Source.Value })
			if at < 0 {
				continue
			}
			err := s.send(spec.Sources[at], input, fmt.Sprint(test.Name, "/", i))
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// send puts a test's input where its source reads. An object gets defaultKey unless the input names a key.
func (s *Servers) send(source *model.Source, input model.TestInput, defaultKey string) error {
	payload, err := input.Payload()
	if err != nil {
		return err
	}
	var meta struct {
		Topic, Key          string
		Headers, Attributes map[string]string
	}
	err = json.Unmarshal([]byte(input.Meta.Value), &meta)
	if err != nil {
		return err
	}
	switch source.Driver.Name {
	case "kafka":
		topics := literals(model.Lookup(source.Config, "topics"))
		firstTopic := cmp.Or(topics...)
		record := &kgo.Record{Topic: cmp.Or(meta.Topic, firstTopic), Key: []byte(meta.Key), Value: payload}
		for key, text := range meta.Headers {
			record.Headers = append(record.Headers, kgo.RecordHeader{Key: key, Value: []byte(text)})
		}
		return s.kafka.Produce(record)
	case "gcp_pubsub":
		for _, subscription := range literals(model.Lookup(source.Config, "subscription")) {
			s.pubsub.Publish(subscription, string(payload), meta.Attributes)
		}
	case "aws_s3":
		key := cmp.Or(meta.Key, defaultKey)
		err = s.aws.Put(key, string(payload))
		if err != nil {
			return err
		}
		s.aws.Send(queueName, Notification(key), meta.Attributes)
	}
	return nil
}

// Stop ends the servers.
func (s *Servers) Stop() {
	s.kafka.Cluster.Close()
	s.pubsub.Stop()
	s.aws.Stop()
}
