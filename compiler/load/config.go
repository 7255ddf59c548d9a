package load

import (
	"slices"

	"github.com/pipec-dev/pipec/compiler/catalog"
	"github.com/pipec-dev/pipec/compiler/model"
)

// settings gives the accepted keys of a record in the schema's order, without the keys in except.
func settings(n *node, t *catalog.Type, except ...string) []model.Setting {
	all := []model.Setting{}
	for _, key := range t.Keys {
		if child := n.get(key.Name); child != nil && !slices.Contains(except, key.Name) {
			all = append(all, model.Setting{Key: key.Name, Pos: child.pos, Value: config(child, key.Type)})
		}
	}
	return all
}

func config(n *node, t *catalog.Type) model.Config {
	switch {
	case t.Form == catalog.Expr:
		return n.expr()
	case t.Form == catalog.Template:
		return n.template()
	case t.Form == catalog.Duration:
		return model.ConfigDuration(n.duration())
	case t.Form == catalog.Private:
		return model.ConfigPrivate{Value: textConfig(n)}
	case t.Form == catalog.Token:
		return model.ConfigStruct{Shape: t.Name, Settings: append(settings(n, t, "secret"), model.Setting{Key: "secret", Pos: n.pos, Value: textConfig(n)})}
	case n.kinds == model.String || t.Form == catalog.Setting || t.Form == catalog.Secret:
		return textConfig(n)
	case n.kinds == model.Int:
		return model.ConfigInt(n.int())
	case n.kinds == model.Bool:
		return model.ConfigBool(n.isTrue())
	case n.kinds == model.List:
		var list model.ConfigList
		for _, element := range n.children {
			list = append(list, config(element, t.Element))
		}
		return list
	case t.Rest != nil:
		var entries model.ConfigMap
		for _, entry := range n.children {
			entries = append(entries, model.Setting{Key: entry.key, Pos: entry.pos, Value: config(entry, t.Rest)})
		}
		return entries
	}
	return model.ConfigStruct{Shape: t.Name, Settings: settings(n, t)}
}

func textConfig(n *node) model.Config {
	switch {
	case n.kinds == model.String:
		return model.ConfigString(n.text)
	case n.get("secret") != nil:
		return model.ConfigSecret{Name: n.get("secret").string()}
	}
	return *n.env()
}

func (n *node) env() *model.ConfigEnv {
	env := &model.ConfigEnv{Name: n.get("env").string()}
	if fallback := n.get("default"); fallback != nil {
		env.Default = &fallback.text.Value
	}
	return env
}

func (n *node) template() *model.Template {
	if n.kinds == model.Record {
		return &model.Template{Source: model.Text{Pos: n.text.Pos}, Env: n.env()}
	}
	return &model.Template{Source: n.text}
}

func (n *node) expr() *model.Expr {
	switch {
	case n == nil:
		return nil
	case n.kinds == model.String:
		return &model.Expr{Source: n.text}
	case n.kinds == model.Record:
		n = n.get("value")
	}
	return &model.Expr{Source: model.Text{Value: n.json(), Pos: n.text.Pos}, Root: model.Const{JSON: n.json()}}
}
