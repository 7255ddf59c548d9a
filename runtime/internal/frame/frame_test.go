package frame_test

import (
	"slices"
	"testing"

	"github.com/pipec-dev/pipec/runtime/internal/frame"
)

func framed(contents ...string) (file []byte) {
	for _, content := range contents {
		file = append(file, frame.Seal(append(frame.Begin(nil), content...))...)
	}
	return file
}

func read(file []byte) (contents []string, damaged int, isCut bool) {
	damaged, isCut = frame.Each(file, func(content []byte) { contents = append(contents, string(content)) })
	return contents, damaged, isCut
}

func TestACutLosesOnlyTheLastFrame(t *testing.T) {
	file := framed("one", "two")
	for size := len(framed("one")) + 1; size < len(file); size++ {
		contents, damaged, isCut := read(file[:size])
		if !slices.Equal(contents, []string{"one"}) || damaged != 0 || !isCut {
			t.Errorf("cut at %d: got %q, %d damaged, cut %v", size, contents, damaged, isCut)
		}
	}
}

func TestAFlippedByteLosesOnlyItsFrame(t *testing.T) {
	for at := len(framed("one")); at < len(framed("one", "two")); at++ {
		file := framed("one", "two", "three")
		file[at] ^= 0xff
		contents, damaged, isCut := read(file)
		if !slices.Equal(contents, []string{"one", "three"}) || damaged != 1 || isCut {
			t.Errorf("byte %d: got %q, %d damaged, cut %v", at, contents, damaged, isCut)
		}
	}
}
