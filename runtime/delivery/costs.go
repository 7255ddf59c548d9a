package delivery

import (
	"github.com/pipec-dev/pipec/runtime/event"
)

// countCosts adds up the bytes of delivered events by their field source_type. It does nothing if the program does not
// track that field.
func (c *connection) countCosts(delivered []event.Event) {
	tag := c.worker.Table.Root.Child("source_type")
	isLetterFile := c.sink.letters == nil
	if tag == nil || isLetterFile {
		return
	}
	for i := range delivered {
		e := &delivered[i]
		span := e.Spans[tag.Field]
		c.costs.Add(e.JSON[span.Start:span.End], len(e.JSON))
	}
	c.costs.Flush()
}
