package deadletters

import (
	"errors"
	"io"
	"os"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// readAll gives a Reading of a new file, with the places of its lines.
func readAll(t *testing.T, content string) (*Sink, *Reading, []Span) {
	t.Helper()
	sink := New(t.TempDir())
	must(t, os.WriteFile(sink.Path(), []byte(content), fileMode))
	reading, err := sink.Read(10_000)
	must(t, err)
	var spans []Span
	for {
		line, err := reading.Next()
		if errors.Is(err, io.EOF) {
			return sink, reading, spans
		}
		must(t, err)
		spans = append(spans, line.Span)
	}
}

func expectContent(t *testing.T, sink *Sink, want string) {
	t.Helper()
	got, err := os.ReadFile(sink.Path())
	must(t, err)
	if string(got) != want {
		t.Errorf("the file has %.200q, want %.200q", got, want)
	}
}

func TestRemovalKeepsOtherLinesAndNewOnes(t *testing.T) {
	long := strings.Repeat("x", 200_000) + "\n"
	sink, reading, spans := readAll(t, "a\nb\n\nc\r\n"+long+"cut")
	must(t, reading.Remove([]Span{spans[0], spans[2]}))
	must(t, sink.file.Append([]byte("new\n")))
	must(t, reading.Close())
	must(t, sink.file.Append([]byte("newer\n")))
	expectContent(t, sink, "b\n"+long+"cut\nnew\nnewer\n")
	must(t, sink.Close())
}

func TestAFileThatWasTruncatedKeepsItsNewLetters(t *testing.T) {
	sink, reading, spans := readAll(t, "old\n")
	must(t, os.WriteFile(sink.Path(), []byte("new\n"), fileMode))
	err := reading.Remove(spans)
	if !errors.Is(err, errChanged) {
		t.Errorf("Remove gives %v", err)
	}
	must(t, reading.Close())
	expectContent(t, sink, "new\n")
}

func TestAKillInTheMiddleOfARemoval(t *testing.T) {
	spaces := strings.Repeat(" ", pageSize)
	for rest, want := range map[string]string{
		`raw":"x"}` + "\nnext\n": "next\n",
		`{"time":"t"}` + "\n":    `{"time":"t"}` + "\n",
		"no letter\n":            "no letter\n",
	} {
		sink, reading, _ := readAll(t, spaces+rest)
		must(t, reading.Close())
		expectContent(t, sink, want)
	}
}

func TestWithoutRoomForACopyNothingIsLost(t *testing.T) {
	sink, reading, spans := readAll(t, "a\nb\n")
	must(t, os.MkdirAll(sink.Path()+".new/in-the-way", 0o700))
	must(t, reading.Remove(spans[:1]))
	if reading.Close() == nil {
		t.Error("Close tells of no trouble")
	}
	expectContent(t, sink, "  b\n")
}

func TestAFullFileTakesLettersDuringAReading(t *testing.T) {
	sink, reading, _ := readAll(t, "a\n")
	must(t, os.Truncate(sink.Path(), maxSize))
	if sink.isFull() {
		t.Error("a replay would wait for itself")
	}
	must(t, os.Remove(sink.Path()))
	must(t, reading.Close())
}
