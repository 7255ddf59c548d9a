package joining_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/format/multiline"
	"github.com/pipec-dev/pipec/runtime/format/syslog"
	"github.com/pipec-dev/pipec/runtime/source/joining"
	"github.com/pipec-dev/pipec/runtime/value"
)

var (
	indented = multiline.Format{Of: syslog.Format{Whole: true}, Rule: multiline.Continues{Pattern: regexp.MustCompile(`^\+`)}, Timeout: time.Second}
	start    = time.Unix(1000, 0)
)

// core stands in for what a Joiner asks of the intake and its reader.
type core struct {
	driver.Intake
	driver.Reader
	account   *budget.Account
	workspace event.Workspace
	joiner    *joining.Joiner
	emitted   []string
}

func (c *core) Formats() []format.Format            { return []format.Format{indented} }
func (c *core) FormatFor(value.Value) format.Format { return indented }
func (c *core) Workspace() *event.Workspace         { return &c.workspace }

func (c *core) NewClaim(patience time.Duration, cutOff func()) *budget.Claim {
	return c.account.NewClaim(patience, cutOff)
}

func newCore(memory int64, eventSize int) *core {
	c := &core{account: budget.NewMemory(memory, eventSize).NewAccount()}
	c.workspace.Limits = value.Limits{EventSize: eventSize}
	c.joiner = joining.New(c, c, func(m driver.Message) { c.emitted = append(c.emitted, strings.TrimPrefix(m.Payload, header)) })
	return c
}

const header = "<13>Jan  1 00:00:00 h "

func (c *core) add(peer, text string, now time.Time) {
	c.joiner.Add(peer, driver.Message{Payload: text, Origin: new(event.Origin)}, now)
}

func (c *core) expect(t *testing.T, want ...string) {
	t.Helper()
	if !slices.Equal(c.emitted, want) {
		t.Errorf("got %q, want %q", c.emitted, want)
	}
	c.emitted = nil
}

func TestPeersAndProcessesAreJoinedApart(t *testing.T) {
	c := newCore(1<<20, 1000)
	c.add("x", header+"a[1]: one\n", start)
	c.add("x", header+"a[2]: two", start)
	c.add("y", header+"a[1]: +three", start)
	c.add("x", header+"a[1]: +1\r\n", start)
	c.add("x", "+bare", start)
	c.add("z", "+orphan", start)
	c.expect(t, "+orphan")
	c.joiner.Flush()
	c.expect(t, "a[1]: one\n+1\n+bare", "a[2]: two", "a[1]: +three")
}

func TestTheTimeoutCountsFromARecordsLastLine(t *testing.T) {
	c := newCore(1<<20, 1000)
	c.add("x", header+"a: one", start)
	c.add("x", header+"b: two", start)
	c.add("x", header+"a: +1", start.Add(time.Second/2))
	c.joiner.Expire(c.joiner.Due())
	c.expect(t, "b: two")
	c.joiner.Expire(start.Add(time.Second * 5 / 4))
	c.expect(t)
	c.joiner.Expire(c.joiner.Due())
	c.expect(t, "a: one\n+1")
	if !c.joiner.Due().IsZero() {
		t.Error("something is still due")
	}
}

func TestLimitsCutARecordAndLoseNoLine(t *testing.T) {
	for name, c := range map[string]*core{"size": newCore(1<<20, 1000), "memory": newCore(64<<10, 1<<20)} {
		for range 5000 {
			c.add("x", header+"a: +line", start)
		}
		c.joiner.Flush()
		if lines := strings.Count(strings.Join(c.emitted, ""), "+line"); lines != 5000 {
			t.Errorf("%s: %d lines are left", name, lines)
		}
		largest := len(slices.MaxFunc(c.emitted, func(a, b string) int { return len(a) - len(b) }))
		if largest < 500 || largest > min(c.workspace.Limits.EventSize, 8<<10) {
			t.Errorf("%s: the largest record has %d bytes", name, largest)
		}
	}
}
