package intake

import (
	"cmp"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// podLogs is a decoding's state for a source that ReadsPods. All of it follows from an Origin's Meta, so that a dead
// letter that is replayed and a trial's input get the same events as the driver's own records.
type podLogs struct {
	origin *event.Origin
	// meta is the JSON of its Meta.
	meta string
	// byStream has copies of origin with the field stream, made as they are needed.
	byStream map[string]*event.Origin
	// readsStream says that the spec reads that field.
	readsStream bool
}

// setOrigin says where the next records come from. It takes nil too.
func (d *decoding) setOrigin(origin *event.Origin) {
	d.origin = origin
	if d.pods == nil {
		return
	}
	d.pods.origin = origin
	clear(d.pods.byStream)
	if origin != nil {
		d.pods.meta = string(origin.Meta.AppendJSON(nil))
		d.worker.Annex = podMember(d.pods.meta)
	}
}

// podMember gives the member kubernetes of an event, with the comma before it. A test's input may lack any field.
func podMember(meta string) string {
	json := []byte(`,"kubernetes":{`)
	for _, name := range []string{"namespace", "pod", "container", "node"} {
		json = lex.AppendKey(json, `"`+name+`"`)
		json = append(json, cmp.Or(lex.Member(meta, name), `""`)...)
	}
	json = lex.AppendKey(json, `"labels"`)
	json = append(json, cmp.Or(lex.Member(meta, "labels"), "{}")...)
	return string(append(json, '}'))
}

// originOf gives the Origin whose $meta.stream is that of an event.
func (p *podLogs) originOf(e *event.Event) *event.Origin {
	stream := `"stdout"`
	if lex.Member(e.JSON, "stream") == `"stderr"` {
		stream = `"stderr"`
	}
	if p.byStream[stream] != nil {
		return p.byStream[stream]
	}
	json := []byte(`{"stream":` + stream)
	for key, member := range lex.Members(p.meta) {
		if key != `"stream"` {
			json = append(lex.AppendKey(json, key), member...)
		}
	}
	origin := *p.origin
	origin.Meta = value.JSON(string(append(json, '}')))
	p.byStream[stream] = &origin
	return &origin
}
