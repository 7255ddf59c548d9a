package main

import (
	"bufio"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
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

func TestTapExplainsWithheldRecordsOnce(t *testing.T) {
	const tap = "{\"raw_withheld\":true}\n{\"raw_withheld\":true}\n"
	var stdout, stderr strings.Builder
	err := printTap(&stdout, &stderr, strings.NewReader(tap), 2)
	if err != nil || stdout.String() != tap || stderr.String() != withheldNote+"\n" {
		t.Errorf("it prints %q and %q, and gives %v", stdout.String(), stderr.String(), err)
	}
}

func TestTapSaysThatTheProgramHangs(t *testing.T) {
	t.Parallel()
	hung := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	t.Cleanup(hung.Close)
	notes, stderr := io.Pipe()
	defer notes.Close()
	go warnOfSilence(t.Context(), &adminClient{address: hung.URL}, stderr)
	note, err := bufio.NewReader(notes).ReadString('\n')
	if err != nil || !strings.Contains(note, "the program hangs") {
		t.Errorf("it says %q, and gives %v", note, err)
	}
}
