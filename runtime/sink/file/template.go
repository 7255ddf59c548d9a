package file

import (
	"context"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/sink/internal/localpath"
	"github.com/pipec-dev/pipec/runtime/template"
)

// splitter sorts each batch by file, so that a file gets one write however its events are interleaved.
type splitter struct {
	*connection
	// paths has the batch's distinct paths back to back, for index and groups to point into.
	paths  []byte
	index  map[string]int
	groups []group
}

type group struct {
	path   string
	events []*event.Event
}

func (s *splitter) write(_ context.Context, events []event.Event) error {
	defer s.reset()
	for i := range events {
		s.assign(&events[i])
	}
	for _, g := range s.groups {
		err := s.writeGroup(g)
		if err != nil {
			return driver.FatalUnlessShortage(err)
		}
	}
	return nil
}

func (s *splitter) assign(e *event.Event) {
	filled, ok := s.worker.Fill(s.paths, s.sink.config.Path, e, template.AppendSegment)
	if !ok {
		return
	}
	path := lex.View(filled[len(s.paths):])
	at, known := s.index[path]
	if !known {
		isAdmitted := s.sink.paths.Admit(&s.worker.Evaluator, e, path)
		if !isAdmitted {
			return
		}
		at = len(s.groups)
		s.paths = filled
		s.index[path] = at
		s.groups = slices.Grow(s.groups, 1)[:at+1]
		s.groups[at].path = path
	} else if cap(filled) > cap(s.paths) {
		s.paths = filled[:len(s.paths)]
	}
	s.groups[at].events = append(s.groups[at].events, e)
}

func (s *splitter) writeGroup(g group) error {
	added := slices.DeleteFunc(g.events, func(e *event.Event) bool { return !s.add(e) })
	err := s.flush(strings.Clone(g.path))
	if err == nil {
		for _, e := range added {
			s.worker.Accept(e)
		}
		return nil
	}
	cause, refused := localpath.NameRefusal(err)
	if !refused {
		return err
	}
	for _, e := range added {
		// The whole error would quote the event's values, in the path.
		s.worker.Reject(e, "the file system refuses the path: "+cause.Error())
	}
	return nil
}

func (s *splitter) reset() {
	for i := range s.groups {
		g := &s.groups[i]
		clear(g.events)
		g.path, g.events = "", g.events[:0]
	}
	clear(s.index)
	s.paths, s.groups = s.paths[:0], s.groups[:0]
}
