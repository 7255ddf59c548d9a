// Package sqlname writes names into ClickHouse's SQL, for the sink and for the tables that the compiler prints.
package sqlname

import (
	"fmt"
	"strings"
)

// Quote gives an identifier that stands for the name, whatever is in it.
func Quote(name string) string {
	var quoted strings.Builder
	quoted.WriteByte('`')
	for _, b := range []byte(name) {
		switch {
		case b == '`' || b == '\\':
			quoted.WriteByte('\\')
			quoted.WriteByte(b)
		case b < ' ':
			fmt.Fprintf(&quoted, `\x%02X`, b)
		default:
			quoted.WriteByte(b)
		}
	}
	quoted.WriteByte('`')
	return quoted.String()
}

// Table gives the identifier of a table. An empty database stands for the current one.
func Table(database, table string) string {
	if database == "" {
		return Quote(table)
	}
	return Quote(database) + "." + Quote(table)
}
