package e2e_test

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/compiler/check"
	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/internal/oracle"
	. "github.com/pipec-dev/pipec/internal/programtest"
)

var (
	differentialSeed  = flag.Uint64("differential.seed", 0, "the seed of the differential test's first spec; 0 takes a fresh one")
	differentialSpecs = flag.Uint64("differential.specs", 3, "how many specs the differential test builds, with seeds that count up")
)

const (
	casesPerSpec  = 40
	inputsPerCase = 60
)

// TestGeneratedCodeAgreesWithAPlainReference builds random specs, and requires the bytes that a plain
// interpreter gives.
func TestGeneratedCodeAgreesWithAPlainReference(t *testing.T) {
	t.Parallel()
	first := cmp.Or(*differentialSeed, 1+rand.Uint64N(1e9))
	// Two builds at a time keep a long run from filling the memory.
	builders := make(chan struct{}, 2)
	for seed := first; seed < first+*differentialSpecs; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			builders <- struct{}{}
			defer func() { <-builders }()
			t.Logf("repeat with -differential.seed=%d -differential.specs=1", seed)
			compareWithOracle(t, validSpec(t, seed))
		})
	}
}

// validSpec makes a spec, and replaces the steps that the checker refuses. After some rounds it removes them.
func validSpec(t *testing.T, seed uint64) *oracle.Spec {
	const replacingRounds, allRounds = 12, 50
	spec := oracle.NewSpec(seed, casesPerSpec)
	for round := range allRounds {
		_, diags, err := check.Path(SpecFile(t, spec.String()), nil)
		Must(t, err)
		var refused []int
		for _, d := range diags {
			if d.Severity == diag.Error {
				refused = append(refused, d.Pos.Line)
			}
		}
		switch {
		case refused == nil:
			return spec
		case round < replacingRounds:
			spec.Replace(refused)
		default:
			spec.Remove(refused)
		}
	}
	return spec // building it shows what is still wrong
}

func compareWithOracle(t *testing.T, spec *oracle.Spec) {
	p := Build(t, spec.String())
	expectations := make([]oracle.Expectation, len(spec.Cases))
	for i, c := range spec.Cases {
		expectations[i] = c.Expect(inputsPerCase)
		p.Append(c.Name(), Text(expectations[i].Inputs))
	}
	p.Run(nil)
	deadLetters := deadLettersBySource(t, p)
	var lines, failures int
	for i, c := range spec.Cases {
		want := expectations[i]
		var differences []string
		for sink, wantLines := range want.Outputs {
			lines += len(wantLines)
			difference := firstDifference(p.Lines(sink), wantLines)
			if difference != "" {
				differences = append(differences, "sinks."+sink+": "+difference)
			}
		}
		failures += want.DeadLetters
		got := deadLetters["sources."+c.Name()]
		if got != want.DeadLetters {
			differences = append(differences, fmt.Sprintf("got %d dead letters, want %d", got, want.DeadLetters))
		}
		if differences != nil {
			t.Errorf("\n%s%s", c, Text(differences))
		}
	}
	t.Logf("%d lines of spec, %d of output, %d dead letters", len(Lines(spec.String())), lines, failures)
	if lines < casesPerSpec*inputsPerCase/4 {
		t.Error("too few events reach a sink to show much")
	}
}

func deadLettersBySource(t *testing.T, p *Program) map[string]int {
	counts := map[string]int{}
	for _, line := range p.Lines(DeadLetters) {
		var letter struct {
			Origin struct{ Source string }
			// Count is there only if the line stands for several.
			Count int
		}
		Must(t, json.Unmarshal([]byte(line), &letter))
		counts[letter.Origin.Source] += max(letter.Count, 1)
	}
	return counts
}

// firstDifference describes the first line that is not as wanted, or gives "".
func firstDifference(got []string, want []oracle.Line) string {
	areSummaries := len(want) > 0 && want[0].Input == ""
	if areSummaries {
		slices.Sort(got)
		slices.SortFunc(want, func(a, b oracle.Line) int { return strings.Compare(a.Text, b.Text) })
	}
	for i, line := range want {
		if i == len(got) {
			return fmt.Sprintf("line %d is missing\ninput %#q\nwant  %s", i+1, line.Input, line.Text)
		}
		if got[i] != line.Text {
			return fmt.Sprintf("line %d differs\ninput %#q\nwant  %s\ngot   %s", i+1, line.Input, line.Text, got[i])
		}
	}
	if len(got) > len(want) {
		return fmt.Sprintf("line %d is one too many\ngot   %s", len(want)+1, got[len(want)])
	}
	return ""
}
