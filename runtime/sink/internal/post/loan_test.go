package post

import (
	"io"
	"testing"
)

func TestABodyOutlastsTheReuseOfItsMemory(t *testing.T) {
	memory := []byte("abcdef")
	lent := loans{body: memory}
	body, _ := lent.open()
	_, _ = body.Read(make([]byte, 2))
	lent.end()
	clear(memory)
	rest, err := io.ReadAll(body)
	if err != nil || string(rest) != "cdef" {
		t.Errorf("got %q, %v", rest, err)
	}
}

func TestJoinSkipsWhatLiesBetweenItems(t *testing.T) {
	text := []byte("aabbcc")
	a, b, c := Item{Text: text[:2]}, Item{Text: text[2:4]}, Item{Text: text[4:]}
	for want, items := range map[string][]Item{"aabbcc": {a, b, c}, "aacc": {a, c}, "ccaa": {c, a}, "bb": {b}} {
		if got := Join("", items, "", ""); string(got) != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
