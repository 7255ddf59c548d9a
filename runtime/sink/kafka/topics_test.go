package kafka

import (
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/pipec-dev/pipec/runtime/driver"
)

func TestAForbiddenTopicMakesDeadLettersOnlyWhileAnotherWorks(t *testing.T) {
	d := denials{topics: map[string]denial{}}
	start := time.Now()
	fault, err := d.judge("a", kerr.TopicAuthorizationFailed, start)
	if fault != "" || err == nil || driver.IsRefusal(err) {
		t.Errorf("while the topic may be new: got %q, %v", fault, err)
	}
	later := start.Add(creationWait)
	fault, err = d.judge("a", kerr.TopicAuthorizationFailed, later)
	if fault != "" || !driver.IsRefusal(err) {
		t.Errorf("while no topic works: got %q, %v", fault, err)
	}
	d.accepted = later
	fault, err = d.judge("a", kerr.TopicAuthorizationFailed, later)
	if fault != forbiddenTopic || err != nil {
		t.Errorf("once another works: got %q, %v", fault, err)
	}
}
