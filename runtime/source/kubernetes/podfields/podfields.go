// Package podfields adds the field kubernetes to the events of pod logs, and their stream to $meta.
//
// It takes everything from an Origin's Meta. So a replayed dead letter and the input of pipec try get the same events
// as the kubernetes source's own records, although that source is not running then.
package podfields

import (
	"cmp"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// annotator implements driver.Annotator.
type annotator struct {
	// readsStream says that the spec reads $meta.stream.
	readsStream bool
	// origin is that of the current input, and meta is the JSON of its Meta.
	origin *event.Origin
	meta   string
	// byStream has copies of origin whose Meta has the field stream. They are made as they are needed.
	byStream map[string]*event.Origin
}

// New returns the Annotator for one worker of a source.
func New(in driver.Intake) driver.Annotator {
	return &annotator{readsStream: in.Reads("stream"), byStream: map[string]*event.Origin{}}
}

// Begin gives the member kubernetes. Any field may be missing from the Meta of a test's input, and is then empty.
func (a *annotator) Begin(origin *event.Origin) (members string) {
	a.origin = origin
	clear(a.byStream)
	if origin == nil {
		return ""
	}
	a.meta = string(origin.Meta.AppendJSON(nil))
	json := []byte(`,"kubernetes":{`)
	for _, name := range []string{"namespace", "pod", "container", "node"} {
		json = lex.AppendKey(json, `"`+name+`"`)
		json = append(json, cmp.Or(lex.Member(a.meta, name), `""`)...)
	}
	json = lex.AppendKey(json, `"labels"`)
	json = append(json, cmp.Or(lex.Member(a.meta, "labels"), "{}")...)
	return string(append(json, '}'))
}

// OriginOf gives an Origin whose $meta.stream is the event's own, if the spec reads that.
func (a *annotator) OriginOf(e *event.Event) *event.Origin {
	if !a.readsStream {
		return a.origin
	}
	stream := `"stdout"`
	if lex.Member(e.JSON, "stream") == `"stderr"` {
		stream = `"stderr"`
	}
	if a.byStream[stream] == nil {
		a.byStream[stream] = a.withStream(stream)
	}
	return a.byStream[stream]
}

// withStream gives a copy of the current Origin with a stream, which is a JSON string, in its Meta.
func (a *annotator) withStream(stream string) *event.Origin {
	json := []byte(`{"stream":` + stream)
	for key, member := range lex.Members(a.meta) {
		if key != `"stream"` {
			json = append(lex.AppendKey(json, key), member...)
		}
	}
	origin := *a.origin
	origin.Meta = value.JSON(string(append(json, '}')))
	return &origin
}
