package standin

import (
	"encoding/json"
	"net/http"
	"strings"
)

// DescribeClickHouse answers what the clickhouse sink asks before an insert, for a table whose columns are each a name,
// a space and a type. It reports false for any other request.
func DescribeClickHouse(w http.ResponseWriter, r *http.Request, columns ...string) (wasQuestion bool) {
	var rows [][]string
	query := r.URL.Query().Get("query")
	switch {
	case strings.Contains(query, "FROM system.settings"):
		rows = [][]string{{"insert_deduplicate"}, {"insert_deduplication_token"}}
	case strings.HasPrefix(query, "DESCRIBE TABLE"):
		for _, column := range columns {
			name, typ, _ := strings.Cut(column, " ")
			rows = append(rows, []string{name, typ, ""})
		}
	default:
		return false
	}
	_ = json.NewEncoder(w).Encode(map[string][][]string{"data": rows}) // the sink shows a failure
	return true
}
