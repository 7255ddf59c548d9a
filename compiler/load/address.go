package load

import (
	"github.com/pipec-dev/pipec/compiler/address"
	"github.com/pipec-dev/pipec/compiler/catalog"
	"github.com/pipec-dev/pipec/compiler/model"
)

// checkAddresses reports the addresses in a driver's keys that it could not connect to. It does not look into maps
// such as headers, where users choose the keys.
func (l *loader) checkAddresses(n *node, t *catalog.Type) {
	for _, key := range t.Keys {
		setting := n.get(key.Name)
		form, isAddress := address.Forms[key.Name]
		switch {
		case setting == nil:
		case !isAddress:
			l.checkAddresses(setting, key.Type)
		case setting.kinds == model.List:
			for _, element := range setting.children {
				l.checkAddress(element, form)
			}
		default:
			l.checkAddress(setting, form)
		}
	}
}

// checkAddress checks a text, or the default of an {env}. An empty one passes, since it leaves an optional key unset.
func (l *loader) checkAddress(n *node, form address.Form) {
	if n.kinds == model.Record {
		n = n.get("default")
	}
	text := n.string()
	if text == "" || form.IsValid(text) {
		return
	}
	mistake := l.refuse(n.text.Pos, "%s must be %s", n.path(), form.Description)
	mistake.Help = `write it as "` + form.Example + `"`
	if form.IsValid("https://" + text) {
		mistake.Help = "start it with https://, or with http:// if the server has no TLS"
	}
}
