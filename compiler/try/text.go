package try

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/fatih/color"
	"github.com/mattn/go-runewidth"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/trace"
	"github.com/pipec-dev/pipec/runtime/step/detect"
)

// indentation is the number of spaces for each level of nesting.
const indentation = 2

// page is a report being written for people.
type page struct {
	*Report
	Style
	out *bufio.Writer
	// gutter is the width of the column that has the places of steps.
	gutter int
	// owner is the parser or the pipeline of the last step shown.
	owner string
}

// WriteText writes each record that has led to something, and what that is. A trace has every record, with its steps.
func (r *Report) WriteText(w io.Writer, style Style) error {
	p := &page{Report: r, Style: style, out: bufio.NewWriter(w)}
	for _, each := range r.records {
		if r.isTraced && each.start != nil {
			p.gutter = max(p.gutter, widestPlace(each.start))
		}
	}
	for _, each := range r.records {
		p.record(each)
	}
	return p.out.Flush()
}

func widestPlace(visit *trace.Visit) int {
	width := runewidth.StringWidth(visit.Where())
	for _, next := range visit.Next {
		width = max(width, widestPlace(next))
	}
	return width
}

func (p *page) line(margin int, parts ...string) {
	fmt.Fprintf(p.out, "%*s%s\n", margin, "", strings.Join(parts, " "))
}

// labelled writes JSON behind a few words.
func (p *page) labelled(margin int, label, json string, hue ...color.Attribute) {
	column := margin + runewidth.StringWidth(label) + 1
	p.line(margin, p.paint(label, hue...), p.json(json, column, margin))
}

func (p *page) record(r *record) {
	switch {
	case p.isTraced && r.start != nil:
		p.heading(r)
		p.owner = ""
		p.visit(r.start, 0)
	case !r.isEmpty():
		p.heading(r)
		p.came(r.results)
	default:
		return
	}
	p.line(0)
}

func (p *page) heading(r *record) {
	switch {
	case r.isSummary:
		p.line(0, p.paint("summary", color.Bold))
	case r.line == 0:
		p.line(0, p.paint("the sample", color.Bold))
	default:
		p.line(0, p.paint(fmt.Sprintf("line %d:", r.line), color.Bold), p.paint(strings.TrimRight(r.raw, "\r\n"), color.Faint))
	}
}

// came writes what the sinks got, and the dead letters.
func (p *page) came(came results) {
	for _, output := range came.outputs {
		p.labelled(indentation, "→ "+output.Sink, string(output.Event), color.FgGreen, color.Bold)
		for _, name := range slices.Sorted(maps.Keys(output.Keys)) {
			p.labelled(2*indentation, name+":", string(output.Keys[name]))
		}
	}
	for _, l := range came.letters {
		p.line(indentation, p.paint("✗ dead letter in "+l.Component+":", color.FgRed, color.Bold), p.paint(l.Reason))
	}
}

// visit writes a step and all that follow it. elements counts the unrolls before it.
func (p *page) visit(v *trace.Visit, elements int) {
	margin := indentation + p.gutter + indentation*(1+v.Depth+elements)
	p.enter(v)
	p.title(v, margin)
	margin += indentation
	fitsNoRule := v.Arrival != nil && v.Arrival.From.Routing != nil && v.Arrival.By == nil
	if fitsNoRule && len(v.Arrival.Meta) > len("{}") {
		p.labelled(margin, "$meta =", string(v.Arrival.Meta), color.Faint)
	}
	if v.Branch != "" || len(v.Next) == 0 {
		p.values(margin, v.Operands, color.Faint)
	}
	p.values(margin, v.Locals, color.FgMagenta)
	p.rules(margin, v.Rules)
	p.changes(margin, changesBy(v))
	p.came(*p.resultsAt(v))
	for i, next := range v.Next {
		if !model.Multiplies(v.Step) {
			p.visit(next, elements)
			continue
		}
		p.enter(v)
		p.line(margin, p.paint(fmt.Sprintf("%s %d of %d", nameOfEach(v.Step), i+1, len(v.Next)), color.Bold))
		p.changes(margin+indentation, next.Changes())
		p.visit(next, elements+1)
	}
}

// nameOfEach gives the word for one of the events that a sigma or an unroll step makes.
func nameOfEach(step model.Step) string {
	_, isSigma := step.(*model.Sigma)
	if isSigma {
		return "match"
	}
	return "element"
}

// rules writes which selections of each Sigma rule have matched.
func (p *page) rules(margin int, verdicts []detect.Verdict) {
	for _, verdict := range verdicts {
		if verdict.Lacks != "" {
			p.line(margin, p.paint(detect.Unseen(verdict.Lacks), color.FgYellow))
			continue
		}
		outcome := p.paint("no match", color.FgYellow)
		if verdict.Matches {
			outcome = p.paint("match", color.FgGreen)
		}
		parts := []string{outcome, p.paint(verdict.Title + ":")}
		for _, name := range verdict.Held {
			parts = append(parts, p.paint("✓ "+name, color.FgGreen))
		}
		for _, name := range verdict.Failed {
			parts = append(parts, p.paint("✗ "+name, color.Faint))
		}
		p.line(margin, parts...)
	}
}

// enter writes the name of a step's parser or pipeline, if the step before had another. The first name is followed by
// the whole event.
func (p *page) enter(v *trace.Visit) {
	switch {
	case v.Owner == p.owner:
	case p.owner == "":
		p.labelled(indentation, v.Owner, v.Event, color.Bold)
	default:
		p.line(indentation, p.paint(v.Owner, color.Bold))
	}
	p.owner = v.Owner
}

// title writes a step's place and name, and the way that the event has taken.
func (p *page) title(v *trace.Visit, margin int) {
	place := runewidth.FillRight(v.Where(), margin-indentation-1)
	parts := []string{p.paint(place, color.FgBlue), p.paint(v.Title())}
	loss := p.lossAt(v)
	switch {
	case loss != "":
		parts = append(parts, p.paint("⊘ "+loss, color.FgYellow, color.Bold))
	case v.Branch != "":
		parts = append(parts, p.paint("→ "+v.Branch, color.Bold))
	case v.Arrival != nil && v.Arrival.SourceType != "":
		parts = append(parts, p.paint("→ "+v.Arrival.SourceType, color.Bold))
	}
	p.line(indentation, parts...)
}

func (p *page) values(margin int, values []trace.Value, hue color.Attribute) {
	for _, value := range values {
		if value.JSON == "" {
			p.line(margin, p.paint(value.String(), hue))
		} else {
			p.labelled(margin, value.Name+" =", value.JSON, hue)
		}
	}
}

func (p *page) changes(margin int, changes []trace.Change) {
	for _, change := range changes {
		switch {
		case change.Old == "":
			p.labelled(margin, "+ "+change.Field+":", change.New, color.FgGreen)
		case change.New == "":
			p.line(margin, p.paint("- "+change.Field, color.FgRed))
		default:
			// The old value has been shown whole before.
			const longestOld = 40
			old := runewidth.Truncate(change.Old, longestOld, "…")
			p.labelled(margin, "~ "+change.Field+": "+old+" →", change.New, color.FgYellow)
		}
	}
}
