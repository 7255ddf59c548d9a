package admin

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/pipec-dev/pipec/runtime/telemetry"
)

// Report is what /status.json holds.
type Report struct {
	Name    string    `json:"name"`
	Version string    `json:"version"`
	Time    time.Time `json:"time"`
	// Started tells one run of a program from the next, whose counts begin at 0 again.
	Started time.Time `json:"started"`
	telemetry.Status
	LetterFile LetterFile `json:"dead_letter_file,omitzero"`
}

// View is a Report's figures as they are arranged and worded for people. The status page and pipec top both show it.
type View struct {
	Health []Health `json:"health"`
	// Letters has lines of text that say how many dead letters there are, where, and what to do with them.
	Letters []string `json:"letters,omitempty"`
	// SourceTypes has the sums over all sources and sinks. The largest input comes first.
	SourceTypes []telemetry.SourceTypeStatus `json:"source_types,omitempty"`
	Rules       []Rule                       `json:"rules,omitempty"`
}

// Rule is a routing rule in words, with its counts.
type Rule struct {
	Source  string `json:"source"`
	Rule    string `json:"rule"`
	If      string `json:"if"`
	Then    string `json:"then"`
	Records int64  `json:"records"`
	Files   int64  `json:"files"`
}

// View arranges the report. address is the program's --admin, for the commands that the view suggests.
func (r *Report) View(address string) View {
	return View{
		Health:      HealthOf(r.Components),
		Letters:     r.describeLetters(address),
		SourceTypes: r.sumSourceTypes(),
		Rules:       r.describeRules(),
	}
}

func (r *Report) describeLetters(address string) (lines []string) {
	if r.DeadLetterTotal > 0 {
		lines = append(lines,
			fmt.Sprintf("%s since the start, counting those that failed again in a replay. They go to %s",
				humanize.Comma(r.DeadLetterTotal), strings.Join(r.DeadLetterPlaces, " and ")),
			"To watch new ones: pipec tap dead_letters --admin "+address)
	}
	if r.LetterFile.Bytes > 0 {
		lines = append(lines, r.LetterFile.String(), "To send them again: pipec replay --admin "+address)
	}
	return lines
}

func (r *Report) sumSourceTypes() []telemetry.SourceTypeStatus {
	sums := map[string]telemetry.SourceTypeStatus{}
	for _, c := range r.Components {
		for _, part := range c.SourceTypes {
			sum := sums[part.SourceType]
			sum.SourceType = cmp.Or(part.SourceType, "(untagged)")
			sum.ReceivedBytes += part.ReceivedBytes
			sum.SentBytes += part.SentBytes
			sums[part.SourceType] = sum
		}
	}
	return slices.SortedFunc(maps.Values(sums), func(a, b telemetry.SourceTypeStatus) int {
		return cmp.Or(cmp.Compare(b.ReceivedBytes, a.ReceivedBytes), cmp.Compare(a.SourceType, b.SourceType))
	})
}

func (r *Report) describeRules() (rules []Rule) {
	for _, c := range r.Components {
		// A fixed source_type is a default without any rule before it, and the user never wrote it as routing.
		if len(c.Rules) == 1 && !c.Rules[0].Discards {
			continue
		}
		for _, rule := range c.Rules {
			rules = append(rules, Rule{
				Source: c.Name, Rule: rule.Rule, If: cmp.Or(rule.Condition, "otherwise"), Then: outcomeOf(rule),
				Records: rule.Matches, Files: rule.Files,
			})
		}
	}
	return rules
}

func outcomeOf(rule telemetry.RuleStatus) string {
	switch {
	case rule.Discards:
		return "discard"
	case rule.SourceType != "":
		return "tag as " + rule.SourceType
	}
	return "keep as it is"
}

// LetterFile is what waits for a replay in the state folder's file of dead letters, from this run and earlier ones.
type LetterFile struct {
	Path  string `json:"path"`
	Bytes int64  `json:"bytes"`
	// Letters counts the file's lines. It is 0 if the file is larger than largestCountedFile.
	Letters int64 `json:"letters,omitempty"`
}

// largestCountedFile bounds what each report reads.
const largestCountedFile = 4 << 20

func (f LetterFile) String() string {
	size := humanize.IBytes(uint64(f.Bytes))
	if f.Letters == 0 {
		return fmt.Sprintf("Waiting in %s: %s", f.Path, size)
	}
	return fmt.Sprintf("Waiting in %s: %s (%s)", f.Path, humanize.Comma(f.Letters), size)
}

// measureLetterFile gives the zero LetterFile if there is no file.
func measureLetterFile(path string) LetterFile {
	info, err := os.Stat(path)
	if err != nil {
		return LetterFile{}
	}
	measured := LetterFile{Path: path, Bytes: info.Size()}
	if info.Size() <= largestCountedFile && info.Mode().IsRegular() {
		measured.Letters = countLines(path, info.Size())
	}
	return measured
}

// countLines counts the line ends in the first bytes of a file. It gives 0 if it cannot read them.
func countLines(path string, size int64) int64 {
	file, err := os.Open(path)
	if err != nil {
		return 0
	}
	defer file.Close()
	var lines lineCounter
	_, err = io.CopyN(&lines, file, size)
	if err != nil {
		return 0
	}
	return int64(lines)
}

type lineCounter int64

func (c *lineCounter) Write(text []byte) (int, error) {
	*c += lineCounter(bytes.Count(text, []byte("\n")))
	return len(text), nil
}
