package driver

import (
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Carry lists what must be stored with each event in a disk buffer or a Kafka-backed topic: the parts of $meta and $raw
// that later steps read. Nothing else is stored, since $raw still has the fields that the steps have dropped.
type Carry struct {
	// Meta has fields of $meta. AllMeta is set if it is read as a whole.
	Meta         []string
	AllMeta, Raw bool
}

// MetaOf gives the part of an event's $meta that is carried, or an absent value.
func (carry *Carry) MetaOf(c *value.Context, e *event.Event) value.Value {
	if carry.AllMeta {
		return e.Meta()
	}
	if carry.Meta == nil {
		return value.Null()
	}
	record := c.NewRecord()
	for _, name := range carry.Meta {
		if field := e.Meta().Field(name); field.Exists() {
			record.Put(name, field)
		}
	}
	return record.Done()
}
