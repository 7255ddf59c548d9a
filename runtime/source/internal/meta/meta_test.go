package meta_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/source/internal/meta"
	"github.com/pipec-dev/pipec/runtime/value"
)

// spec is the intake of a spec that reads every field but "unread".
type spec struct{ driver.Intake }

func (spec) Reads(field string) bool { return field != "unread" }

func TestRecordsHaveOnlyTheFieldsThatAreReadAndOutliveTheNext(t *testing.T) {
	w := meta.NewWriter(spec{})
	var records []value.Value
	for n := range 100 {
		w.Text("unread", "x")
		w.Text("empty", "")
		w.Put("n", value.Int(int64(n)))
		w.Map("unread", map[string]string{"a": "1"})
		w.Map("map", map[string]string{"b": `"`, "a": ""})
		w.Time("time", time.Unix(1, 0).In(time.FixedZone("", 3600)))
		records = append(records, w.Done())
	}
	for n, record := range records {
		got := string(record.AppendJSON(nil))
		want := fmt.Sprintf(`{"n":%d,"map":{"a":"","b":"\""},"time":"1970-01-01T00:00:01Z"}`, n)
		if got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}
