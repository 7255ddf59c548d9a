package intake

import (
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/routing"
	"github.com/pipec-dev/pipec/runtime/scrub"
)

// entrance is how the events of one route enter, as far as their dead letters go.
type entrance struct {
	// tag is the route's source type as JSON, or empty.
	tag       string
	rules     *scrub.Rules
	hasParser bool
}

func (in *intake) entrances() []entrance {
	entrances := make([]entrance, len(in.router.Routes))
	for i, route := range in.router.Routes {
		entrances[i].rules = in.source.Scrub
		if route.Parser != nil {
			entrances[i] = entrance{rules: route.Scrub, hasParser: true}
		}
		if route.SourceType != "" {
			entrances[i].tag = tagText(route.SourceType)
		}
	}
	return entrances
}

func tagText(sourceType string) string { return string(routing.TagOf(sourceType).AppendJSON(nil)) }

// enter notes an event that has just been decoded. Without a parser, that is how it enters the pipeline.
func (d *decoding) enter(route int, e *event.Event) {
	way := &d.entrances[route]
	entry := d.worker.Enter(e, way.tag, way.rules)
	entry.AtSource = way.hasParser
	entry.IsText = d.isText
}

// afterParser notes each event that a parser hands to the pipeline. The parser may go on with the same record,
// after an unroll, so it gets its own note back.
func (d *decoding) afterParser(next flow.Step) flow.Step {
	w, rules := d.worker, d.intake.source.Scrub
	return func(e *event.Event) {
		atSource := *w.Entry()
		entry := w.Enter(e, atSource.Tag, rules)
		next(e)
		*entry = atSource
	}
}

// undecoded gives what the dead letter of a record that is no event holds.
func (d *decoding) undecoded(raw string) scrub.Record {
	record := scrub.Record{Text: raw, IsWithheld: d.intake.source.WithholdsUndecoded}
	if d.route == routing.Undecided {
		return record
	}
	record.Tag = d.entrances[d.route].tag
	if d.router.Routes[d.route].KeepsLabel {
		record.Tag = d.worker.Encode(d.router.TagForLabel(d.label))
	}
	return record
}
