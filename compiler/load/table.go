package load

import (
	"strings"

	"github.com/pipec-dev/pipec/compiler/catalog"
	"github.com/pipec-dev/pipec/compiler/model"
)

func (l *loader) table(n *node) *model.Table {
	faults := l.faults
	n = l.usable(n, "Table")
	table := &model.Table{Config: settings(n, catalog.Definition("Table"), "encoding"), Encoding: l.encoding(n.get("encoding"))}
	path := n.get("path")
	// A key with a mistake has been reported and left out, so its absence tells nothing.
	if path == nil || l.faults > faults {
		return table
	}
	isLiteral := path.kinds == model.String
	hasKey := n.get("key") != nil
	// A path from the environment may have no extension to go by. Then the lack of a key tells.
	table.IsMaxMind = isMaxMindPath(path) || isMaxMindPath(path.get("default")) || !isLiteral && !hasKey && path.get("default") == nil
	switch {
	case table.IsMaxMind:
		l.refuseColumnKeys(n)
	case !hasKey:
		l.refuse(n.pos, "the table has no key").Help =
			`add key: "…" with the column that lookup searches; only a MaxMind file, named *.mmdb, has none`
	}
	return table
}

func isMaxMindPath(path *node) bool {
	if path == nil || path.kinds != model.String {
		return false
	}
	return strings.HasSuffix(strings.TrimSuffix(strings.ToLower(path.string()), ".gz"), ".mmdb")
}

// refuseColumnKeys reports the keys of a MaxMind table that only a file of rows can use.
func (l *loader) refuseColumnKeys(table *node) {
	for _, key := range []string{"key", "encoding"} {
		stated := table.get(key)
		if stated != nil {
			l.refuse(stated.pos, "a MaxMind table has no %s", key).Help =
				"remove " + key + ": lookup takes an IP address, and finds its network in the file"
		}
	}
}
