package trial

import (
	"strings"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/refusal"
)

// acceptsName applies the driver's rule for a key's text. It reports false if the event has become a dead letter.
func (s Sink) acceptsName(w *driver.Output, key Key, e *event.Event, text string) (ok bool) {
	label, isLabel := strings.CutPrefix(key.Name, "labels.")
	switch {
	case s.Driver == "elasticsearch" && key.Name == "index":
		return refusal.ElasticIndex(w, e, key.Template, text)
	case s.Driver == "elasticsearch" && key.Name == "id":
		return refusal.ElasticID(w, e, text)
	case s.Driver == "loki" && key.Name == "tenant":
		return refusal.LokiTenant(w, e, text)
	case s.Driver == "loki" && isLabel:
		return refusal.LokiLabel(w, e, label, text)
	}
	return true
}

// labelCount gives how many labels have a value.
func (o Output) labelCount() (count int) {
	for name, json := range o.Keys {
		if strings.HasPrefix(name, "labels.") && string(json) != "null" && string(json) != `""` {
			count++
		}
	}
	return count
}
