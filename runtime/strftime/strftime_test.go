package strftime_test

import (
	"slices"
	"testing"

	"github.com/pipec-dev/pipec/runtime/strftime"
)

func TestExpand(t *testing.T) {
	got := strftime.Expand("at %R%%%-3f%:z%")
	want := []strftime.Piece{
		{Text: "at ", Verb: strftime.Literal},
		{Text: "%H", Start: 3, Verb: 'H'},
		{Text: ":", Start: 3, Verb: strftime.Literal},
		{Text: "%M", Start: 3, Verb: 'M'},
		{Text: "%", Start: 5, Verb: strftime.Literal},
		{Text: "%-3f", Start: 7, Verb: 'f', Padding: '-', Width: 3},
		{Text: "%:z", Start: 11, Verb: 'z', Colons: 1},
		{Text: "%", Start: 14, Verb: strftime.Unfinished},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}
