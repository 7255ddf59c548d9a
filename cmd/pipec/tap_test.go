package main

import (
	"errors"
	"strings"
	"testing"
)

func TestTapFailsOnlyIfTheProgramEndsFirst(t *testing.T) {
	const tap = "{\"n\":1}\nmissed 7\n{\"n\":2}\n{\"cut"
	for limit, want := range map[int]error{0: errTapEnded, 2: nil, 3: errTapEnded} {
		var stdout, stderr strings.Builder
		err := printTap(&stdout, &stderr, strings.NewReader(tap), limit)
		if !errors.Is(err, want) || stdout.String() != "{\"n\":1}\n{\"n\":2}\n" || stderr.String() != "pipec: missed 7 events\n" {
			t.Errorf("with a limit of %d it prints %q and %q, and gives %v", limit, stdout.String(), stderr.String(), err)
		}
	}
}

func TestTapEscapesWhatCouldControlATerminal(t *testing.T) {
	var stdout strings.Builder
	err := printTap(&stdout, &stdout, strings.NewReader("{\"a\":\"é\x7f\u009b31m\u202e漢\"}\n"), 1)
	if want := `{"a":"é\u007f\u009b31m\u202e漢"}` + "\n"; err != nil || stdout.String() != want {
		t.Errorf("it prints %q, and gives %v", stdout.String(), err)
	}
}
