package scan

import (
	"math/rand/v2"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/pipec-dev/pipec/runtime/internal/jsontest"
	"github.com/pipec-dev/pipec/runtime/lex"
)

// guardedMemory gives memory that lies between two pages which cannot be read.
func guardedMemory(t *testing.T) []byte {
	t.Helper()
	page := os.Getpagesize()
	mapped, err := syscall.Mmap(-1, 0, 10*page, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Munmap(mapped) })
	memory := mapped[page : len(mapped)-page]
	err = syscall.Mprotect(memory, syscall.PROT_READ|syscall.PROT_WRITE)
	if err != nil {
		t.Fatal(err)
	}
	return memory
}

// A read outside the text ends this test with a fault.
func TestNoPassReadsOutsideTheText(t *testing.T) {
	memory := guardedMemory(t)
	values := `"a":{"b":"naïve \u00e9 \"text\"\n"},"n":-2.5e3,"m":10.25,"list":[true,false,null,0,"` + strings.Repeat("long ", 20) + `"]}`
	// The roaming pass reads a text in place only if it is too long for a padded copy.
	filler := `{"filler":"` + strings.Repeat("x", maxPadded) + `",`
	events := []string{"{" + values, filler + values, filler + strings.ReplaceAll(values, ",", " , ")}
	random := rand.New(rand.NewPCG(3, 4))
	for range 50 {
		events = append(events, jsontest.Object(random))
	}
	for _, event := range events {
		s := NewScanner(NewTable(testPaths), 64)
		agree(t, s, event)
		for length := max(1, len(event)-300); length <= len(event); length++ {
			for _, place := range [][]byte{memory[:length], memory[len(memory)-length:]} {
				copy(place, event)
				spans := make([]Span, s.table.Len())
				end, _, _ := s.Scan(lex.View(place), spans)
				plainEnd, _, _ := s.plain(event[:length], spans)
				if end != plainEnd {
					t.Fatalf("%q ends at %d, and at %d in the plain pass", place, end, plainEnd)
				}
			}
		}
	}
}
