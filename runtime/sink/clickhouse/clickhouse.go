// Package clickhouse is the sink that inserts events into a ClickHouse table, as JSONEachRow over HTTP.
//
// ClickHouse wraps a number that overflows, clamps a time, and skips what has no column, all without an error. So the
// sink reads the table's columns before each insert, and sends only values that they hold. See
// https://clickhouse.com/docs/concepts/features/connect-to-clickhouse/protocols/http and
// https://clickhouse.com/docs/concepts/features/operations/insert/deduplicating-inserts-on-retries.
package clickhouse

import (
	"cmp"
	"context"
	"encoding/base64"
	"maps"
	"net/http"
	"net/url"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/secret"
	"github.com/pipec-dev/pipec/runtime/setting"
	"github.com/pipec-dev/pipec/runtime/sink/internal/post"
	"github.com/pipec-dev/pipec/runtime/sqlname"
	"github.com/pipec-dev/pipec/runtime/template"
)

// Config is the sink's keys.
type Config struct {
	URL, Database, Table string
	Username, Password   secret.Secret
	TLS                  *setting.TLS
	// Zone is no key. It gives the timezone of an event's source: "" if that has none, and null if the event no longer
	// tells its source. It cannot fail, and is nil if no source has a timezone.
	Zone *template.Expr
}

// Sink implements driver.Remote.
type Sink struct {
	post.Client
	config Config
	// tableName is quoted for SQL.
	tableName string
}

// New returns the sink.
func New(config Config) *Sink {
	return &Sink{config: config, tableName: sqlname.Table(config.Database, config.Table)}
}

// Open implements driver.Sink.
func (s *Sink) Open(*driver.Host) error {
	s.Advice = map[int]string{
		http.StatusUnauthorized: loginAdvice,
		http.StatusForbidden:    loginAdvice,
		http.StatusNotFound:     portAdvice,
	}
	return s.Prepare(s.config.URL, s.config.TLS)
}

// Connect implements driver.Sink.
func (s *Sink) Connect(w *driver.Output) driver.Writer { return newConnection(s, w).write }

// execute sends a statement. The data of an insert is in gzip, which every version of ClickHouse reads.
func (s *Sink) execute(ctx context.Context, statement string, settings url.Values, data []byte) (post.Reply, error) {
	address := *s.URL
	query := address.Query()
	maps.Copy(query, settings)
	query.Set("query", statement)
	// The server then sends no status before it knows the outcome.
	query.Set("wait_end_of_query", "1")
	address.RawQuery = query.Encode()

	header := post.NewHeader()
	if data != nil {
		header.Set("Content-Encoding", "gzip")
	}
	username, password := s.config.Username.Reveal(), s.config.Password.Reveal()
	if username != "" || password != "" {
		login := cmp.Or(username, "default") + ":" + password
		header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(login)))
	}
	return s.Post(ctx, post.Request{Address: address.String(), Header: header, Body: data})
}
