package deadletter_test

import (
	"encoding/json"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/deadletter"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/batch"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/scrub"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

// lettersFor gives the letters that a queue with bundles makes of some records.
func lettersFor(records []string) (letters []string) {
	queue := deadletter.NewQueue(deadletter.Config{Limit: 1 << 30, Account: budget.NewMemory(1, 1).Aside(), Reasons: new(telemetry.Reasons), IsLocal: true})
	workspace := event.Workspace{Table: scan.NewTable(nil)}
	workspace.Limits.EventSize = 1 << 20
	composer := queue.NewComposer(&workspace)
	component, origin := telemetry.NewComponent("sources.in", slog.New(slog.DiscardHandler)), &event.Origin{Source: "sources.in"}
	for i, record := range records {
		composer.Add(deadletter.Letter{Component: component, Origin: origin, Line: int64(i + 1), Record: scrub.Record{Text: record}, Reason: []string{"one", "other"}[i%2]})
		if composer.IsFull() {
			composer.Send(nil, batch.Lineage{})
		}
	}
	composer.Send(nil, batch.Lineage{})
	composer.Close()
	queue.Forward(func(b *batch.Batch) {
		for _, e := range b.Events {
			letters = append(letters, strings.Clone(e.JSON))
		}
	})
	return letters
}

// recordsIn undoes lettersFor, as the manual describes it.
func recordsIn(t *testing.T, letters []string) (records []string) {
	for _, text := range letters {
		letter := struct {
			Count  int
			Raw    string
			Base64 []byte `json:"raw_base64"`
		}{Count: 1}
		err := json.Unmarshal([]byte(text), &letter)
		if err != nil {
			t.Fatal(err)
		}
		lines := strings.Split(letter.Raw+string(letter.Base64), "\n")
		for record := range slices.Chunk(lines, len(lines)/letter.Count) {
			records = append(records, strings.Join(record, "\n"))
		}
	}
	return records
}

func TestAFloodTakesAboutTwiceItsBytesAndKeepsEveryRecord(t *testing.T) {
	for name, kinds := range map[string][]string{
		"short":          {"1", "oops", "x"},
		"several lines":  {"{\nx", "{", "{\n\n,"},
		"binary":         {"\xff", "\x00\x01\x02", `""""`},
		"long with NULs": {strings.Repeat("\x00", 300)},
	} {
		records := slices.Repeat(kinds, 60_000/len(kinds))
		letters := lettersFor(records)
		const allowance = 7 << 20
		if in, out := len(strings.Join(records, "\n")), len(strings.Join(letters, "\n")); out > 2*in+allowance {
			t.Errorf("%s: %d bytes became %d", name, in, out)
		}
		if got := recordsIn(t, letters); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(records))) {
			t.Errorf("%s: %d records became %d others", name, len(records), len(got))
		}
	}
}

func TestOrdinaryAmountsOfBadRecordsHaveALetterEach(t *testing.T) {
	records := slices.Repeat([]string{"oops"}, 20_000)
	if letters := lettersFor(records); len(letters) != len(records) {
		t.Errorf("there are %d letters", len(letters))
	}
}
