package content

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"testing"
)

func textOf(lines int) (text []byte) {
	for n := range lines {
		text = fmt.Appendf(text, "line %d\n", n*n)
	}
	return text
}

func gzipped(text []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(text)
	_ = w.Close()
	return packed.Bytes()
}

func printOf(t *testing.T, file []byte) Print {
	print, err := Take(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	return print
}

func TestCompareSeesThroughCompression(t *testing.T) {
	for _, lines := range []int{3, 130, 50_000} {
		text := textOf(lines)
		other := append(textOf(lines-1), bytes.Repeat([]byte("x"), 100)...)
		packed := gzipped(text)
		for i, c := range []struct {
			file []byte
			want Likeness
		}{
			{text, Equal}, {packed, Equal}, {textOf(lines + 1), Longer}, {gzipped(textOf(lines + 1)), Longer},
			{other, Different}, {gzipped(other), Different}, {gzipped(textOf(lines - 1)), Different}, {packed[:len(packed)/2], Unfinished},
		} {
			got, err := printOf(t, c.file).Compare(t.Context(), bytes.NewReader(c.file), printOf(t, text).Text)
			if got != c.want || err != nil {
				t.Errorf("%d lines, case %d: got %v and %v, want %v", lines, i, got, err, c.want)
			}
		}
	}
}

func TestCompareStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	text := textOf(50_000)
	packed := gzipped(text)
	_, err := printOf(t, packed).Compare(ctx, bytes.NewReader(packed), printOf(t, text).Text)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

type meteredFile struct {
	io.ReaderAt
	read int
}

func (m *meteredFile) ReadAt(p []byte, offset int64) (int, error) {
	m.read += len(p)
	return m.ReaderAt.ReadAt(p, offset)
}

func TestGrowingReadsEachByteOnce(t *testing.T) {
	text := textOf(50_000)
	packed := append(gzipped(text[:1000]), gzipped(text[1000:])...)
	file := &meteredFile{ReaderAt: bytes.NewReader(packed)}
	decoder := NewGrowing()
	defer decoder.Close()
	var got bytes.Buffer
	for part := 1; part <= 100; part++ {
		decoder.Supply(file, int64(part*len(packed)/100), false)
		_, err := got.ReadFrom(decoder)
		if err != nil {
			t.Fatal(err)
		}
	}
	if !bytes.Equal(got.Bytes(), text) || file.read != len(packed) {
		t.Errorf("got %d of %d bytes of text, and read %d bytes of %d", got.Len(), len(text), file.read, len(packed))
	}
}
