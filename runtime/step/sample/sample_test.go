package sample_test

import (
	"slices"
	"strconv"
	"testing"

	"github.com/pipec-dev/pipec/runtime/step/sample"
	"github.com/pipec-dev/pipec/runtime/value"
)

func TestTheFirstOfEveryNEventsStays(t *testing.T) {
	counter := sample.NewCounter(3)
	var kept []int
	for i := range 7 {
		isKept := counter.Keeps()
		if isKept {
			kept = append(kept, i)
		}
	}
	if !slices.Equal(kept, []int{0, 3, 6}) {
		t.Errorf("kept the events %v", kept)
	}
}

func TestOneKeyInNStaysHoweverItIsSpelled(t *testing.T) {
	var c value.Context
	kept := 0
	for i := range 4000 {
		isKept := sample.KeepsKey(&c, 4, value.Int(int64(i)))
		if isKept != sample.KeepsKey(&c, 4, value.JSON(strconv.Itoa(i)+".0")) {
			t.Fatalf("%d and %[1]d.0 are treated differently", i)
		}
		if isKept {
			kept++
		}
	}
	if kept < 900 || kept > 1100 {
		t.Errorf("kept %d keys of 4000, want about 1000", kept)
	}
	if !sample.KeepsKey(&c, 1<<30, value.Null()) {
		t.Error("an event without a key was dropped")
	}
}
