package flow

import "github.com/pipec-dev/pipec/runtime/event"

// SetReadingOrder describes what a source reads from now on. It may be called while the graph runs.
func (c *Component) SetReadingOrder(order event.Order) { c.readingOrder.Store(uint32(order)) }

// ReadingOrder gives what SetReadingOrder was last told, and at first event.Loose.
func (c *Component) ReadingOrder() event.Order { return event.Order(c.readingOrder.Load()) }

// ReadingOrderOf gives the ReadingOrder of a source by its name, or event.Unknown if the program has no such source.
func (g *Graph) ReadingOrderOf(source string) event.Order {
	c := g.byName[source]
	if c == nil {
		return event.Unknown
	}
	return c.ReadingOrder()
}
