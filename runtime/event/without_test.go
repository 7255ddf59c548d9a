package event_test

import (
	"math/rand/v2"
	"testing"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

// A draft that starts empty takes notes, and one that starts from an event builds its tree.
func TestNotesLeaveFieldsOutAsTheTreeDoes(t *testing.T) {
	paths := []scan.Path{{"a"}, {"b"}, {"h", "x"}, {"h", "y"}, {"h", "z"}, {"i", "x"}, {"j", "k", "x"}, {"c"}}
	random := rand.New(rand.NewPCG(1, 2))
	w := &event.Workspace{Table: scan.NewTable(nil)}
	w.Limits.EventSize = 1 << 20
	noted, tree, mark := w.NewDraft(paths), w.NewDraft(paths), w.Mark()
	for range 20000 {
		w.Release(mark)
		var e event.Event
		w.Adopt(&e, "{}")
		noted.Begin(&e)
		noted.Clear()
		tree.Begin(&e)
		for i := range random.IntN(6) {
			field := event.Slot(random.IntN(len(paths)))
			v := value.If(random.IntN(5) == 0, value.Null(), value.Int(int64(i)))
			noted.Set(field, v)
			tree.Set(field, v)
		}
		var taken []event.Slot
		for range random.IntN(3) {
			taken = append(taken, event.Slot(random.IntN(len(paths))))
		}
		got, want := string(noted.AppendWithout(nil, taken)), string(tree.AppendWithout(nil, taken))
		if got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}
