package parse

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/pipec-dev/pipec/runtime/value"
)

// URL is parse_url. It leaves out the parts that the URL lacks, and always its password.
func URL(c *value.Context, v value.Value) value.Value {
	text, ok := c.Need("parse_url", v)
	if !ok {
		return value.Null()
	}
	parsed, err := url.Parse(strings.TrimSpace(text))
	if err != nil {
		return c.Fail("parse_url: the text is not a URL")
	}
	record := c.NewRecord()
	for _, part := range [...][2]string{{"scheme", parsed.Scheme}, {"user", parsed.User.Username()}, {"host", parsed.Hostname()}, {"path", parsed.Path}, {"fragment", parsed.Fragment}} {
		if part[1] != "" {
			record.Put(part[0], value.String(part[1]))
		}
	}
	if port, err := strconv.ParseUint(parsed.Port(), 10, 16); err == nil {
		record.Put("port", value.Uint(port))
	}
	if parsed.RawQuery != "" {
		query := newPairs(c)
		for pair := range strings.SplitSeq(parsed.RawQuery, "&") {
			if key, text, _ := strings.Cut(pair, "="); key != "" {
				query.put(unescapeQuery(key), value.String(unescapeQuery(text)))
			}
		}
		record.Put("query", query.done())
	}
	return record.Done()
}

// unescapeQuery keeps what is badly escaped, since that is what an analyst looks for.
func unescapeQuery(text string) string {
	if decoded, err := url.QueryUnescape(text); err == nil {
		return decoded
	}
	return text
}
