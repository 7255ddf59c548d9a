package live

import (
	"context"
	"errors"
	"io"
	"os"
	"testing"
	"time"
)

func TestAStopEndsAReadAndLeavesTheNextLineInThePipe(t *testing.T) {
	pipe, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer pipe.Close()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	in, err := newInput(ctx, pipe)
	if err != nil {
		t.Fatal(err)
	}
	defer in.close()
	in.due = func() time.Time { return time.Time{} }
	time.AfterFunc(time.Millisecond, stop)
	_, err = in.Read(make([]byte, 1))
	if !errors.Is(err, errStopped) {
		t.Fatalf("a read of a quiet pipe gives %v", err)
	}

	_, err = writer.WriteString("rest\nnext\n")
	err = errors.Join(err, writer.Close())
	if err != nil {
		t.Fatal(err)
	}
	line, lineErr := io.ReadAll(restOfLine{in, time.Now().Add(time.Minute)})
	left, leftErr := io.ReadAll(pipe)
	if string(line) != "rest\n" || string(left) != "next\n" {
		t.Errorf("took %q (%v), and left %q (%v)", line, lineErr, left, leftErr)
	}
}
