package clickhouse

import (
	"context"
	"fmt"
	"regexp"

	"github.com/pipec-dev/pipec/runtime/sink/internal/post"
)

// viewFailure is the error of an insert that failed in a materialized view. The server fills the table before its
// views, and takes nothing back.
type viewFailure struct{ code int }

func (f viewFailure) Error() string {
	return fmt.Sprintf("ClickHouse error %d in a materialized view of the table: mend the view, which the server's log names", f.code)
}

// deduplicating matches the CREATE TABLE of a table that remembers the tokens of its inserts.
var deduplicating = regexp.MustCompile(`ENGINE = (Replicated|Shared)|non_replicated_deduplication_window = [1-9]`)

// settleViewFailure handles an insert that failed in a view. If a retry may succeed and cannot store a row twice, it
// returns the failure, so that the core retries. Otherwise it makes dead letters of the items: the view may lack them,
// and the table may keep nothing, as with the engine Null.
func (c *connection) settleViewFailure(ctx context.Context, failure viewFailure, items []post.Item) error {
	mayPass := rowFaults[failure.code] == ""
	if mayPass && c.deduplicates(ctx) {
		return failure
	}
	reason := "the table has its row, so it is not sent again, but a view may lack it: " + failure.Error()
	for _, item := range items {
		c.Reject(item, reason)
	}
	return nil
}

// deduplicates reports whether the table is known to drop a repeated insert.
func (c *connection) deduplicates(ctx context.Context) bool {
	if !c.settings.Has(tokenSetting) {
		return false
	}
	rows, err := c.ask(ctx, "SHOW CREATE TABLE "+c.sink.tableName)
	return err == nil && len(rows[0]) > 0 && deduplicating.MatchString(rows[0][0])
}
