package intake

import (
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/routing"
	"github.com/pipec-dev/pipec/runtime/scrub"
)

// entrance is what one route's events enter with: their source type, and how to scrub their dead letters.
type entrance struct {
	// tag is the route's source type as JSON, or empty.
	tag       string
	rules     *scrub.Rules
	hasParser bool
	// number is that of the route's source type. It is not used if typeVaries, which says that each record has its own.
	number     event.TypeNumber
	typeVaries bool
}

func (in *intake) entrances() []entrance {
	entrances := make([]entrance, len(in.router.Routes))
	for i, route := range in.router.Routes {
		entrances[i].rules = in.source.Scrub
		if route.Parser != nil {
			entrances[i] = entrance{rules: route.Scrub, hasParser: true}
		}
		entrances[i].number = in.component.Graph.SourceTypes.Number(route.SourceType)
		entrances[i].typeVaries = route.KeepsLabel || in.readsOwnEvents()
		if route.SourceType != "" {
			entrances[i].tag = tagText(route.SourceType)
		}
	}
	return entrances
}

func tagText(sourceType string) string { return string(routing.TagOf(sourceType).AppendJSON(nil)) }

// enter keeps an event as it was decoded, for the dead letter that a later step may make of it. If the route has a
// parser, such a letter is replayed at the source, and otherwise at the pipeline.
func (d *decoding) enter(route int, e *event.Event) {
	way := &d.entrances[route]
	entry := d.worker.Enter(e, way.tag, way.rules)
	entry.AtSource = way.hasParser
	entry.IsText = d.isText
}

// afterParser wraps the pipeline's steps, so that their dead letters hold the event as the parser handed it over. It
// then restores the parser's own entry, since after an unroll the parser goes on with the same record.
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
