package load

import "github.com/pipec-dev/pipec/compiler/model"

func (l *loader) ocsf(at model.At, n *node) model.Step {
	if n.refused != nil {
		return &model.Invalid{At: at}
	}
	step := &model.OCSF{At: at, Class: n.get("ocsf").text, HasMap: n.states("map"), OrBaseEvent: n.states("otherwise")}
	if step.HasMap {
		step.Map = n.get("map").assignments()
	} else if step.OrBaseEvent {
		l.refuse(n.get("otherwise").pos, `otherwise needs the key "map"`).Help = "add map: {attribute: expression, …}, or remove otherwise"
	}
	return step
}
