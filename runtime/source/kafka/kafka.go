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
	"sync/atomic"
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
	isTopic bool
	host    *driver.Host
	options []kgo.Opt
	topics  []string
	// dir is the source's part of the state folder.
	dir      string
	instance string
	// complained is the time of the last error.
	complained atomic.Pointer[time.Time]

	mu      sync.Mutex
	members []*member
}

// New returns the source.
func New(config Config) *Source { return &Source{config: config} }

// NewSubscriber returns the source for one subscriber of a Kafka-backed topic.
func NewSubscriber(config Config) *Source { return &Source{config: config, isTopic: true} }

// Open implements driver.Source.
func (s *Source) Open(c *driver.Host) (err error) {
	s.host = c
	s.topics = kafkaclient.List(s.config.Topics)
	s.complained.Store(&time.Time{})
	s.options, err = kafkaclient.Options(s.config.Brokers, s.config.SASL, s.config.TLS, s.complain)
	if err != nil {
		return err
	}
	// The client always starts at a log's start, since the members apply Config.Start themselves. It keeps the markers of
	// transactions, so that the commits can move past them.
	s.options = append(s.options,
		kgo.ConsumerGroup(s.config.Group), kgo.ConsumeTopics(s.topics...),
		kgo.ConsumeStartOffset(kgo.NewOffset().AtStart()), kgo.ConsumeResetOffset(kgo.NewOffset().AtStart()),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords(), kgo.DisableAutoCommit(), kgo.BlockRebalanceOnPoll(),
		kgo.SessionTimeout(15*time.Second), kgo.HeartbeatInterval(time.Second), kgo.FetchMaxWait(time.Second))
	c.OnExit(s.leave)
	s.dir, err = c.StateDir()
	if err != nil {
		return err
	}
	s.instance, err = instanceName(s.dir)
	return err
}

func (s *Source) complain(err error) {
	s.complained.Store(new(time.Now()))
	s.host.Trouble(err)
}

// quietFor gives the time since the last complaint.
func (s *Source) quietFor() time.Duration { return time.Since(*s.complained.Load()) }

// instanceName gives the name under which the program joins its group. It is kept in the state folder, so that after a
// crash the group need not wait for the old member to expire.
func instanceName(dir string) (string, error) {
	path := filepath.Join(dir, "instance")
	fresh := "pipec-" + rand.Text()
	stored, _ := os.ReadFile(path) // a file that cannot be read is replaced
	if len(stored) == len(fresh) {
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
			s.host.Fail(err)
			break
		}
		s.mu.Lock()
		s.members = append(s.members, m)
		s.mu.Unlock()
		polling.Go(func() { m.poll(ctx) })
		polling.Go(func() { m.keepSurveying(ctx) })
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
		m.stopCommitting()
		err = errors.Join(err, m.commit(ctx))
	}
	if err != nil {
		s.host.Log.Warn("cannot commit the last offsets, so some records will come again", "error", err)
	}
	for _, m := range s.members {
		m.leave(ctx)
	}
	return nil
}

// Keeps implements state.Keeper.
func (*Source) Keeps() state.Kind { return state.Member }
