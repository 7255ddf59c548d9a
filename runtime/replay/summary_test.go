package replay

import (
	"strconv"
	"strings"
	"testing"
)

func TestASummaryBoundsItsReasonsAndKeepsTheirTotal(t *testing.T) {
	s := Summary{IsFinal: true}
	for i := range 2 * maxGroups {
		s.Failed.add("sinks.out", "reason \x1b"+strconv.Itoa(i), 2)
	}
	if len(s.Failed) != maxGroups+1 || s.Failed.Total() != 4*maxGroups || s.ExitStatus() != exitDeadLetters {
		t.Errorf("%d groups have %d records, and the status is %d", len(s.Failed), s.Failed.Total(), s.ExitStatus())
	}
	if strings.Contains(s.Text(), "\x1b") {
		t.Errorf("the text has a control character: %q", s.Text())
	}
}
