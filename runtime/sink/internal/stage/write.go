package stage

import (
	"context"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/template"
)

// Layout says which object an event joins, and as what.
type Layout struct {
	// Prefix starts the object's key.
	Prefix template.Template
	// Body is nil for the event itself.
	Body *template.Expr
	// Objection gives the reason why no object can have a prefix, or "".
	Objection func(prefix string) string
	// Prepare, if not nil, readies a prefix for use, and gives a reason like Objection if it cannot. It is called only
	// for a prefix that limits.paths has admitted.
	Prepare func(prefix string) string
}

// group is the events of one batch that have the same prefix.
type group struct {
	events []*event.Event
	lines  *[]byte
}

// Connect gives a Writer that stages its events.
func (s *Stage) Connect(out *driver.Output, layout Layout) driver.Writer {
	// first is the group of each call's first event. Most calls have no other, so its memory is kept.
	first := group{lines: new([]byte)}
	return func(ctx context.Context, events []event.Event) error {
		defer first.empty()
		for prefix, g := range s.groupByPrefix(out, layout, events, &first) {
			err := s.append(ctx, prefix, *g.lines)
			if err != nil {
				return driver.FatalUnlessShortage(err)
			}
			for _, e := range g.events {
				out.Accept(e)
			}
		}
		return nil
	}
}

func (g *group) empty() {
	*g.lines = driver.Reuse(*g.lines)
	clear(g.events)
	g.events = g.events[:0]
}

func (s *Stage) groupByPrefix(out *driver.Output, layout Layout, events []event.Event, first *group) map[string]*group {
	var prefix []byte
	groups := map[string]*group{}
	for i := range events {
		e := &events[i]
		var ok bool
		prefix, ok = out.Fill(prefix[:0], layout.Prefix, e, template.AppendSegment)
		if !ok {
			continue
		}
		g := groups[lex.View(prefix)]
		if g == nil {
			owned := string(prefix)
			isAdmitted := s.admit(out, layout, e, owned)
			if !isAdmitted {
				continue
			}
			g = first
			if len(groups) > 0 {
				g = &group{lines: out.Buffer()}
			}
			groups[owned] = g
		}
		before := len(*g.lines)
		*g.lines = out.AppendLine(*g.lines, layout.Body, e)
		if len(*g.lines) > before {
			g.events = append(g.events, e)
		}
	}
	return groups
}

// admit reports false if an event cannot have its prefix, and has become a dead letter.
func (s *Stage) admit(out *driver.Output, layout Layout, e *event.Event, prefix string) bool {
	reason := layout.Objection(prefix)
	if reason != "" {
		out.Reject(e, reason)
		return false
	}
	isWithinLimit := s.paths.Admit(&out.Evaluator, e, prefix)
	if !isWithinLimit || layout.Prepare == nil {
		return isWithinLimit
	}
	reason = layout.Prepare(prefix)
	if reason != "" {
		out.Reject(e, reason)
	}
	return reason == ""
}
