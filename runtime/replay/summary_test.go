package replay

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/pipec-dev/pipec/runtime/telemetry"
)

func TestASummaryBoundsItsReasonsAndKeepsTheirTotal(t *testing.T) {
	var failed telemetry.Reasons
	for i := range 100 {
		failed.Add("sinks.out", "reason \x1b"+strconv.Itoa(i), 2, time.Now())
	}
	failed.Add("sinks.out", "a late flood", 500, time.Now())
	s := Summary{IsFinal: true, Failed: groupsOf(&failed)}
	if len(s.Failed) != 51 || s.Failed[0].Reason != "a late flood" || s.Failed.Total() != 700 || s.ExitStatus() != exitDeadLetters {
		t.Errorf("%d groups have %d records, and the status is %d", len(s.Failed), s.Failed.Total(), s.ExitStatus())
	}
	if strings.Contains(s.Text(), "\x1b") {
		t.Errorf("the text has a control character: %q", s.Text())
	}
}
