package lex_test

import (
	"encoding/json"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/runtime/lex"
)

func TestIntegersAreWrittenAsStrconvDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for i := range 200_000 {
		for _, n := range []int64{int64(i), int64(random.Uint64()) >> (i % 64)} {
			got := lex.AppendInt(make([]byte, 1, 1+i%32), n)[1:]
			if string(got) != strconv.FormatInt(n, 10) {
				t.Fatalf("%d is written as %s", n, got)
			}
		}
	}
}

func TestACharacterIsEscapedWhereverItStands(t *testing.T) {
	for _, special := range []string{"", `"`, `\`, "\n", "\x00", "é", "\xff"} {
		for size := range 40 {
			for place := range size + 1 {
				text := strings.Repeat("a", place) + special + strings.Repeat("b", size-place)
				if lex.IsUTF8(text) != (special != "\xff") {
					t.Fatalf("IsUTF8 is wrong about %q", text)
				}
				label := lex.NewLabel(text)
				object := lex.AppendQuoted(label.Append(make([]byte, 0, 2*size)), text)
				object[0] = '{'
				var got map[string]string
				err := json.Unmarshal(append(object, '}'), &got)
				want := strings.ToValidUTF8(text, "\ufffd")
				if err != nil || len(got) != 1 || got[want] != want {
					t.Fatalf("%q is written as %s (%v)", text, object, err)
				}
			}
		}
	}
}
