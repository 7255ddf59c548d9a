package matcher_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/compiler/matcher/testdata/samples"
	"github.com/pipec-dev/pipec/runtime/pattern"
)

var sampleNames = slices.Sorted(maps.Keys(samples.Cases))

// logLines has a line that each realistic sample matches.
var logLines = map[string]string{
	"access": `203.0.113.9 - kim [02/Jan/2027:14:21:18 +0000] "GET /shop/items/4711?page=2 HTTP/1.1" 200 5120 "https://example.com/shop" "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"`,
	"sshd":   `Jan  2 14:21:18 gate sshd[4711]: Failed password for invalid user admin from 203.0.113.9 port 52144 ssh2`,
	"nginx":  `2027/01/02 14:21:18 [error] 31#31: *907 open() "/srv/www/favicon.ico" failed (2: No such file or directory), client: 203.0.113.9, server: example.com`,
	"asa":    `Jan  2 14:21:18 fw %ASA-6-302013: Built inbound TCP connection 88231 for outside:203.0.113.9/52144 (203.0.113.9/52144) to inside:10.0.0.5/443 (10.0.0.5/443)`,
	"ip":     `2027-01-02 14:21:18 request 4711 was refused after 250 ms, and came from 203.0.113.9 by way of the proxy`,
	"card":   `2027-01-02 14:21:18 order 4711 was paid with the card 4111 1111 1111 1111 and will be shipped tomorrow`,
	"email":  `2027-01-02 14:21:18 the receipt for order 4711 was sent to kim.lee@example.com without any delay at all`,
	"secret": `2027-01-02 14:21:18 connecting to the database at db.example.com as reporter with Password = hunter2 now`,
	"quoted": `2027-01-02 14:21:18 level=warn msg="the file \"report.csv\" is missing from the nightly export" retry=3`,
}

func TestSamplesMatchAsRegexpDoes(t *testing.T) {
	for _, name := range sampleNames {
		must(t, samples.Cases[name].Try(rand.New(rand.NewPCG(*seed, 0)), 1000))
	}
}

func TestLogLinesMatchWithinTheBudgetAndWithoutAllocating(t *testing.T) {
	for name, line := range logLines {
		sample := samples.Cases[name]
		must(t, sample.Compare(line))
		at, found := sample.Pattern.NewOffsets(), false
		allocations := testing.AllocsPerRun(10, func() { _, found = sample.Find(line, 0, pattern.Budget(line)/4, at) })
		if !found || allocations > 0 {
			t.Errorf("%s: found is %v, with %v allocations", name, found, allocations)
		}
	}
}

// workFor gives the work that a sample does on a text, and whether it gave up.
func workFor(name, text string) (work int, gaveUp bool) {
	left, found := samples.Cases[name].Find(text, 0, pattern.Budget(text), nil)
	return pattern.Budget(text) - left, !found && left < 0
}

// Unbounded, these would take exponential or polynomial time.
func TestHostileInputIsHandedToRegexp(t *testing.T) {
	for name, text := range map[string]string{
		"nested":  strings.Repeat("a", 5000) + "!",
		"choices": strings.Repeat("a", 5000) + "!c",
		"lazy":    strings.Repeat("abc", 2000),
		"greedy":  strings.Repeat("=", 5000),
		"lines":   "a" + strings.Repeat(" ", 5000) + "a",
		"sshd":    strings.Repeat("Failed x for ", 1000),
		"quoted":  strings.Repeat(`\"`, 5000),
		"rounds":  strings.Repeat("ab", 100_000) + "!",
	} {
		_, gaveUp := workFor(name, text)
		if !gaveUp {
			t.Errorf("%s did not give up", name)
		}
		must(t, samples.Cases[name].Compare(text))
	}
}

func TestWorkIsLinearWithoutGivingUp(t *testing.T) {
	for name, unit := range map[string]string{"email": "a", "greedy": "a", "ip": "1.1.1 ", "card": "1", "secret": "token ", "number": "+"} {
		text := strings.Repeat(unit, 50_000)
		work, gaveUp := workFor(name, text)
		if gaveUp || work > 8*len(text) {
			t.Errorf("%s: %d units of work for %d bytes", name, work, len(text))
		}
	}
}

// Each match here is short, but comes after a scan to the end.
func TestAllMatchesShareOneBudget(t *testing.T) {
	sample, text, calls := samples.Cases["rescan"], strings.Repeat("a", 1000), 0
	counted := pattern.Compiled(sample.Regexp.String(), func(s string, start, work int, at []int) (int, bool) {
		calls++
		return sample.Find(s, start, work, at)
	})
	matches := slices.Collect(counted.All(text))
	if len(matches) != len(text) || calls > 40 {
		t.Errorf("%d matches in %d calls", len(matches), calls)
	}
	must(t, sample.Compare(text))
}

func FuzzSamples(f *testing.F) {
	random := rand.New(rand.NewPCG(1, 0))
	for i, name := range sampleNames {
		f.Add(uint8(i), logLines[name])
		for range 4 {
			f.Add(uint8(i), samples.Cases[name].Text(random))
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, text string) {
		const longest = 1000 // regexp takes quadratic time to find all matches of some samples
		name := sampleNames[int(which)%len(sampleNames)]
		must(t, samples.Cases[name].Compare(text[:min(len(text), longest)]))
	})
}

func BenchmarkFind(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(logLines)) {
		sample, line := samples.Cases[name], logLines[name]
		b.Run(name+"/compiled", func(b *testing.B) {
			at := sample.Pattern.NewOffsets()
			for b.Loop() {
				sample.Pattern.Find(line, at)
			}
		})
		b.Run(name+"/regexp", func(b *testing.B) {
			for b.Loop() {
				sample.Regexp.FindStringSubmatchIndex(line)
			}
		})
	}
}
