package build

import (
	"strings"
	"testing"
)

func TestOnlyLargeParsersThatNeedNothingFromStartUpGetAPackage(t *testing.T) {
	padding := strings.Repeat("\t_ = 0\n", largeFunction)
	program := func(word string) []byte {
		return []byte(`package main

import (
	"strings"
	"time"
)

var (
	prefix = strings.ToLower("A")
	table  *time.Time
)

func main() {}

func parseSmall() {}

func parseFirst() string {` + padding + `return strings.ToUpper(prefix) }

func parseSecond() string {` + padding + `return "` + word + `" }

func parseWithTable() *time.Time {` + padding + `return table }
`)
	}
	before, err := split(program("before"))
	if err != nil {
		t.Fatal(err)
	}
	after, _ := split(program("after"))
	const first, second = "app/parsefirst_part1/part.go", "app/parsesecond_part1/part.go"
	if len(before) != 3 || before[first] != after[first] || before[second] == after[second] {
		t.Errorf("there are %d files, or the edit changed the wrong ones", len(before))
	}
	if !strings.Contains(before[first], "var prefix") || strings.Contains(before[first], `"time"`) {
		t.Errorf("the first parser does not have just what it needs:\n%.200s", before[first])
	}
}
