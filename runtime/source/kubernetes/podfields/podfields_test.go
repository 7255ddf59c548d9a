package podfields_test

import (
	"testing"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/source/kubernetes/podfields"
	"github.com/pipec-dev/pipec/runtime/value"
)

type readsAll struct{ driver.Intake }

func (readsAll) Reads(string) bool { return true }

func TestEventsGetTheFieldsOfTheirOwnInput(t *testing.T) {
	annotator := podfields.New(readsAll{})
	for _, pod := range []string{"a", "b"} {
		members := annotator.Begin(&event.Origin{Meta: value.JSON(`{"pod":"` + pod + `","stream":"stdout"}`)})
		if members != `,"kubernetes":{"namespace":"","pod":"`+pod+`","container":"","node":"","labels":{}}` {
			t.Errorf("the members are %s", members)
		}
		meta := annotator.OriginOf(&event.Event{JSON: `{"stream":"stderr"}`}).Meta.AppendJSON(nil)
		if string(meta) != `{"stream":"stderr","pod":"`+pod+`"}` {
			t.Errorf("$meta is %s", meta)
		}
	}
}
