package follow

import (
	"testing"
	"time"

	"github.com/pipec-dev/pipec/runtime/source/internal/positions"
)

func TestOnlyAnUnreadLaterGenerationIsASequel(t *testing.T) {
	for name, c := range map[string]struct {
		change func(next *follower)
		want   bool
	}{
		"unread":                   {func(*follower) {}, true},
		"empty":                    {func(next *follower) { next.Text.Size = 0 }, false},
		"being read":               {func(next *follower) { next.reading = new(reading) }, false},
		"delivered in part":        {func(next *follower) { next.Offset = 1 }, false},
		"passed over in part":      {func(next *follower) { next.SendFrom = 1 }, false},
		"routed by another name":   {func(next *follower) { next.Name = "other" }, false},
		"in another lane":          {func(next *follower) { next.lane = new(lane) }, false},
		"written before the older": {func(next *follower) { next.modified = time.Unix(1, 0) }, false},
	} {
		next := &follower{Record: positions.Record{Name: "app.log"}, where: atPath, modified: time.Unix(3, 0)}
		next.Text.Size = 10
		older := &follower{Record: positions.Record{Name: "app.log"}, modified: time.Unix(2, 0), progress: progress{next: next}}
		c.change(next)
		isSequel := sequelOf(older) != nil
		if isSequel != c.want {
			t.Errorf("%s: got %v", name, isSequel)
		}
	}
}
