// Package kafka is the source that consumes Kafka topics as a member of a group.
package kafka

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/internal/durable"
	"github.com/pipec-dev/pipec/runtime/internal/kafkaclient"
	"github.com/pipec-dev/pipec/runtime/setting"
	"github.com/pipec-dev/pipec/runtime/state"
)

// Config is the source's keys.
type Config struct {
	Brokers []string
	SASL    *setting.SASL
	TLS     *setting.TLS
	Topics  []string
	Group   string
	Start   string
}

// Source implements driver.Source.
type Source struct {
	config Config
	// isTopic says that the records are those of a Kafka-backed topic.
	isTopic   bool
	component *driver.Host
	options   []kgo.Opt
	instance  string

	mu      sync.Mutex
	members []*member
}

// New returns the source.
func New(config Config) *Source { return &Source{config: config} }

// NewSubscriber returns the source for one subscriber of a Kafka-backed topic.
func NewSubscriber(config Config) *Source { return &Source{config: config, isTopic: true} }

// Open implements driver.Source.
func (s *Source) Open(c *driver.Host) (err error) {
	if s.options, err = kafkaclient.Options(c, s.config.Brokers, s.config.SASL, s.config.TLS); err != nil {
		return err
	}
	start := kgo.NewOffset().AtStart()
	if s.config.Start == "latest" {
		start = kgo.NewOffset().AtEnd()
	}
	s.component, s.options = c, append(s.options,
		kgo.ConsumerGroup(s.config.Group), kgo.ConsumeTopics(kafkaclient.List(s.config.Topics)...),
		kgo.ConsumeStartOffset(start), kgo.ConsumeResetOffset(kgo.NewOffset().AtStart()), kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.AutoCommitMarks(), kgo.AutoCommitInterval(time.Second), kgo.BlockRebalanceOnPoll(),
		kgo.SessionTimeout(15*time.Second), kgo.HeartbeatInterval(time.Second), kgo.FetchMaxWait(time.Second))
	c.OnExit(s.leave)
	s.instance, err = instanceName(c)
	return err
}

// instanceName lasts across restarts, so that after a crash the group need not wait for the old member to expire.
func instanceName(c *driver.Host) (string, error) {
	dir, err := c.StateDir()
	if err != nil {
		return "", err
	}
	path, fresh := filepath.Join(dir, "instance"), "pipec-"+rand.Text()
	if stored, _ := os.ReadFile(path); len(stored) == len(fresh) {
		return string(stored), nil
	}
	return fresh, durable.Replace(path, []byte(fresh))
}

// Run implements driver.Source.
func (s *Source) Run(ctx context.Context, in driver.Intake) error {
	var polling sync.WaitGroup
	defer polling.Wait()
	for i := range in.Readers() {
		m, err := s.join(fmt.Sprint(s.instance, "-", i), in)
		if err != nil {
			s.component.Fail(err)
			break
		}
		s.mu.Lock()
		s.members = append(s.members, m)
		s.mu.Unlock()
		polling.Go(func() { m.poll(ctx) })
	}
	return nil
}

func (s *Source) leave() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	var err error
	for _, m := range s.members {
		err = errors.Join(err, m.client.CommitMarkedOffsets(ctx))
	}
	if err != nil {
		s.component.Log.Warn("cannot commit the last offsets, so some records will come again", "error", err)
	}
	for _, m := range s.members {
		m.leave(ctx)
	}
	return nil
}

// Keeps implements state.Keeper.
func (*Source) Keeps() state.Kind { return state.Member }
