package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/pipec-dev/pipec/runtime/admin"
	"github.com/pipec-dev/pipec/runtime/drawing"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

// silent stands for the state of a program that does not answer.
const silent = "NO ANSWER"

// silentTable shows the last report of a program that no longer answers.
func silentTable(latest admin.Report) string {
	latest.State = silent
	return topTable(admin.Report{}, latest)
}

// topTable gives rates only if the previous report is of the same run.
func topTable(previous, report admin.Report) string {
	var text strings.Builder
	name := drawing.OneLine(report.Name)
	if report.State == silent {
		fmt.Fprintf(&text, "%s: %s since %s. What follows is from then.\n\n", name, silent, report.Time.Local().Format(time.DateTime))
	} else {
		fmt.Fprintf(&text, "%s: %s, %s in flight\n\n", name, report.State, humanize.IBytes(uint64(report.MemoryBytes)))
	}
	earlier := map[string]telemetry.ComponentStatus{}
	if previous.Started.Equal(report.Started) {
		for _, c := range previous.Components {
			earlier[c.Name] = c
		}
	}
	seconds := max(report.Time.Sub(previous.Time).Seconds(), 0.001)
	rate := func(rise int64) string { return humanize.Comma(int64(float64(max(rise, 0)) / seconds)) }

	report.Components = admin.InOrder(report.Components)
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "COMPONENT\tIN/S\tOUT/S\tSENT\tFILTERED\tDROPPED\tDEAD\tSTATE")
	for _, c := range report.Components {
		in, out, state := "?", "?", stateOf(c)
		if before, isKnown := earlier[c.Name]; isKnown {
			in, out = rate(c.Received-before.Received), rate(c.Sent-before.Sent)
		}
		if report.State == silent {
			state = "unknown"
		}
		writeRow(table, c.Name, in, out, humanize.Comma(c.Sent), humanize.Comma(c.Filtered), humanize.Comma(c.Dropped), humanize.Comma(c.DeadLetters), state)
	}
	_ = table.Flush() // it writes to memory
	writeDeadLetters(&text, report)
	writeSourceTypes(&text, report)
	writeRules(&text, report)
	return text.String()
}

// writeSection writes a table after a blank line, unless it has no rows.
func writeSection(text *strings.Builder, heading string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	table := tabwriter.NewWriter(text, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\n%s\n", heading)
	for _, row := range rows {
		writeRow(table, row...)
	}
	_ = table.Flush() // it writes to memory
}

func writeDeadLetters(text *strings.Builder, report admin.Report) {
	const maxReasons = 5
	if report.DeadLetterTotal > 0 {
		places := drawing.OneLine(strings.Join(report.DeadLetterPlaces, " and "))
		fmt.Fprintf(text, "\nDead letters: %s since the start, in %s\n", humanize.Comma(report.DeadLetterTotal), places)
		text.WriteString("To watch new ones: pipec tap dead_letters --admin ADDR\n")
		text.WriteString("To send those in the state folder again: pipec replay --admin ADDR\n")
	}
	var rows [][]string
	var rest int64
	for i, reason := range report.DeadLetters {
		if i < maxReasons {
			rows = append(rows, []string{humanize.Comma(reason.Count), reason.Component, reason.Reason})
		} else {
			rest += reason.Count
		}
	}
	if rest > 0 {
		rows = append(rows, []string{humanize.Comma(rest), "", "further reasons, which the status page lists"})
	}
	writeSection(text, "DEAD\tAT\tREASON", rows)
}

// writeSourceTypes sums what all sources have read and all sinks have delivered. The largest input comes first.
func writeSourceTypes(text *strings.Builder, report admin.Report) {
	read, sent := map[string]int64{}, map[string]int64{}
	for _, c := range report.Components {
		for _, cost := range c.SourceTypes {
			read[cost.SourceType] += cost.ReceivedBytes
			sent[cost.SourceType] += cost.SentBytes
		}
	}
	names := slices.SortedFunc(maps.Keys(read), func(a, b string) int {
		return cmp.Or(cmp.Compare(read[b], read[a]), cmp.Compare(a, b))
	})
	var rows [][]string
	for _, name := range names {
		rows = append(rows, []string{cmp.Or(name, "(none)"), humanize.Comma(read[name]), humanize.Comma(sent[name])})
	}
	writeSection(text, "SOURCE TYPE\tBYTES IN\tBYTES OUT", rows)
}

func writeRules(text *strings.Builder, report admin.Report) {
	var rows [][]string
	for _, c := range report.Components {
		for _, rule := range c.Rules {
			rows = append(rows, []string{c.Name, rule.Rule, humanize.Comma(rule.Matches), humanize.Comma(rule.Files), outcomeOf(rule), cmp.Or(rule.Condition, "otherwise")})
		}
	}
	writeSection(text, "SOURCE\tRULE\tRECORDS\tFILES UNREAD\tTHEN\tIF", rows)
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

// writeRow keeps each cell from breaking the table, or moving the terminal's cursor.
func writeRow(table *tabwriter.Writer, cells ...string) {
	for i, cell := range cells {
		cells[i] = drawing.OneLine(cell)
	}
	fmt.Fprintln(table, strings.Join(cells, "\t"))
}

func stateOf(c telemetry.ComponentStatus) string {
	switch {
	case c.Stalled:
		return "STALLED " + drawing.OneLine(c.Error)
	case c.Error != "":
		return "FAILING " + drawing.OneLine(c.Error)
	case len(c.Warnings) > 0:
		return "WARNING " + strings.Join(c.Warnings, "; ")
	case c.Blocking || c.Reading && c.Blocked:
		return "held up"
	}
	return "ok"
}
