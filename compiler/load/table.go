package load

import (
	"github.com/pipec-dev/pipec/compiler/catalog"
	"github.com/pipec-dev/pipec/compiler/model"
)

func (l *loader) table(n *node) *model.Table {
	n = l.usable(n, "Table")
	return &model.Table{Config: settings(n, catalog.Definition("Table"), "encoding"), Encoding: l.encoding(n.get("encoding"))}
}
