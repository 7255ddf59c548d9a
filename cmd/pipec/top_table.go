package main

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/pipec-dev/pipec/runtime/admin"
	"github.com/pipec-dev/pipec/runtime/drawing"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

// text gives all of top's output, for a pipe.
func (f topFigures) text() string {
	var text strings.Builder
	fmt.Fprintln(&text, f.title().text)
	for _, line := range f.body() {
		fmt.Fprintln(&text, line.text)
	}
	return text.String()
}

// title sums the program up. It starts with any trouble, so that neither scrolling nor a long name can hide that.
func (f topFigures) title() topLine {
	name := drawing.OneLine(f.report.Name)
	if f.isSilent {
		since := f.report.Time.Local().Format(time.DateTime)
		return topLine{text: fmt.Sprintf("NO ANSWER since %s from %s. What follows is from then.", since, name), isAlarming: true}
	}
	troubled := 0
	for _, health := range admin.HealthOf(f.report.Components) {
		if len(health.Problems) > 0 {
			troubled++
		}
	}
	var parts []string
	if troubled > 0 {
		parts = append(parts, fmt.Sprintf("%d IN TROUBLE", troubled))
	}
	if f.report.DeadLetterTotal > 0 {
		parts = append(parts, "dead letters: "+humanize.Comma(f.report.DeadLetterTotal))
	}
	if f.report.LetterFile.Bytes > 0 {
		parts = append(parts, "letters await a replay")
	}
	parts = append(parts, fmt.Sprintf("%s: %s, %s in flight", name, drawing.OneLine(f.report.State), humanize.IBytes(uint64(f.report.MemoryBytes))))
	return topLine{text: strings.Join(parts, " | "), isAlarming: troubled > 0}
}

// body gives the sections below the title, with a blank line between them.
func (f topFigures) body() []topLine {
	view := f.report.View(f.address)
	lines := f.componentLines(view.Health)
	for _, section := range [][]topLine{letterLines(view.Letters), reasonLines(f.report.DeadLetters), sourceTypeLines(view.SourceTypes), ruleLines(view.Rules)} {
		if len(section) > 0 {
			lines = append(lines, topLine{})
			lines = append(lines, section...)
		}
	}
	return lines
}

// componentLines gives the table of components. What is wrong with one follows its row, on lines of their own.
func (f topFigures) componentLines(all []admin.Health) []topLine {
	now, before := byName(f.report.Components), byName(f.previous.Components)
	seconds := f.report.Time.Sub(f.previous.Time).Seconds()
	rate := func(rise int64) string { return humanize.Comma(int64(float64(max(rise, 0)) / seconds)) }
	var rows [][]string
	for _, health := range all {
		c := now[health.Name]
		in, out := "?", "?"
		if earlier, isKnown := before[c.Name]; isKnown && seconds > 0 {
			in, out = rate(c.Received-earlier.Received), rate(c.Sent-earlier.Sent)
		}
		row := []string{f.stateText(health), health.Label, in, out}
		for _, count := range []int64{c.DeadLetters, c.Dropped, c.Received, c.Created, c.Sent, c.Filtered, c.Summarized} {
			row = append(row, humanize.Comma(count))
		}
		rows = append(rows, row)
	}
	table := tableLines("STATE\tCOMPONENT\tIN/S\tOUT/S\tDEAD\tDROPPED\tRECEIVED\tCREATED\tSENT\tFILTERED\tSUMMARIZED", rows)
	if table == nil {
		return nil
	}
	lines := []topLine{table[0]}
	for i, health := range all {
		row := table[i+1]
		row.isAlarming = len(health.Problems) > 0
		lines = append(lines, row)
		for _, note := range slices.Concat(health.Problems, f.commonestCause(health.Name)) {
			lines = append(lines, topLine{text: "  " + drawing.OneLine(note), isAlarming: row.isAlarming})
		}
	}
	return lines
}

func byName(components []telemetry.ComponentStatus) map[string]telemetry.ComponentStatus {
	named := map[string]telemetry.ComponentStatus{}
	for _, c := range components {
		named[c.Name] = c
	}
	return named
}

func (f topFigures) stateText(health admin.Health) string {
	switch {
	case f.isSilent:
		return "unknown"
	case len(health.Problems) > 0:
		return strings.ToUpper(string(health.State))
	}
	return string(health.State)
}

// commonestCause gives one line with the most frequent cause of a component's dead letters, or none if it has no letters.
func (f topFigures) commonestCause(component string) []string {
	for _, reason := range f.report.DeadLetters {
		if reason.Component == component && reason.Reason != telemetry.OtherReasons {
			return []string{fmt.Sprintf("%s × %s", countOf(reason), reason.Reason)}
		}
	}
	return nil
}

func countOf(reason telemetry.Reason) string {
	if reason.IsAtLeast {
		return "≥ " + humanize.Comma(reason.Count)
	}
	return humanize.Comma(reason.Count)
}

func letterLines(letters []string) []topLine {
	if len(letters) == 0 {
		return nil
	}
	lines := []topLine{{text: "DEAD LETTERS"}}
	for _, text := range letters {
		lines = append(lines, topLine{text: drawing.OneLine(text)})
	}
	return lines
}

func reasonLines(reasons []telemetry.Reason) []topLine {
	var rows [][]string
	for _, reason := range reasons {
		rows = append(rows, []string{countOf(reason), reason.Component, reason.Reason})
	}
	return tableLines("DEAD\tAT\tREASON", rows)
}

func sourceTypeLines(types []telemetry.SourceTypeStatus) []topLine {
	var rows [][]string
	for _, each := range types {
		rows = append(rows, []string{each.SourceType, humanize.Comma(each.ReceivedBytes), humanize.Comma(each.SentBytes)})
	}
	return tableLines("SOURCE TYPE\tBYTES IN\tBYTES OUT", rows)
}

func ruleLines(rules []admin.Rule) []topLine {
	var rows [][]string
	for _, rule := range rules {
		rows = append(rows, []string{rule.Source, rule.Rule, humanize.Comma(rule.Records), humanize.Comma(rule.Files), rule.Then, rule.If})
	}
	return tableLines("SOURCE\tRULE\tRECORDS\tFILES UNREAD\tTHEN\tIF", rows)
}

// tableLines aligns rows under a heading whose cells are parted by tabs. It gives nothing if there are no rows.
func tableLines(heading string, rows [][]string) (lines []topLine) {
	if len(rows) == 0 {
		return nil
	}
	const gap = 2
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, gap, ' ', 0)
	fmt.Fprint(table, heading)
	for _, cells := range rows {
		for i, cell := range cells {
			cells[i] = drawing.OneLine(cell)
		}
		fmt.Fprint(table, "\n", strings.Join(cells, "\t"))
	}
	_ = table.Flush() // it writes to memory
	for line := range strings.SplitSeq(text.String(), "\n") {
		lines = append(lines, topLine{text: line, isTableRow: true})
	}
	return lines
}
