// Package fn_test holds what all functions promise. The examples of the manual run in e2e.
package fn_test

import (
	"encoding/json"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/pipec-dev/pipec/runtime/fn/codec"
	"github.com/pipec-dev/pipec/runtime/fn/core"
	"github.com/pipec-dev/pipec/runtime/fn/digest"
	"github.com/pipec-dev/pipec/runtime/fn/ip"
	"github.com/pipec-dev/pipec/runtime/fn/parse"
	"github.com/pipec-dev/pipec/runtime/fn/regex"
	"github.com/pipec-dev/pipec/runtime/fn/syslog"
	"github.com/pipec-dev/pipec/runtime/fn/text"
	"github.com/pipec-dev/pipec/runtime/fn/times"
	"github.com/pipec-dev/pipec/runtime/pattern"
	"github.com/pipec-dev/pipec/runtime/secret"
	"github.com/pipec-dev/pipec/runtime/value"
)

type function func(*value.Context, value.Value) value.Value

func with[T any](f func(*value.Context, value.Value, T) value.Value, second T) function {
	return func(c *value.Context, v value.Value) value.Value { return f(c, v, second) }
}

func withTwo[T any](f func(*value.Context, value.Value, T, value.Value) value.Value, second T, third value.Value) function {
	return func(c *value.Context, v value.Value) value.Value { return f(c, v, second, third) }
}

func predicate(f func(*value.Context, value.Value) bool) function {
	return func(c *value.Context, v value.Value) value.Value { return value.Bool(f(c, v)) }
}

func alone(f func(*value.Context) value.Value) function {
	return func(c *value.Context, _ value.Value) value.Value { return f(c) }
}

var (
	none     value.Value
	str      = value.String
	networks = ip.MustNetworks(`["10.0.0.0/8","fd00::/8"]`)
	port     = pattern.MustCompile(`port (?P<port>\d+)`)
	list     = value.JSON(`[1,2,3,4]`)
	stamp    = str("2026-01-31T08:00:00.25Z")
	line     = str("Failed password for root from 10.1.2.3 port 22")
)

var calls = []struct {
	name     string
	function function
	argument value.Value
}{
	{"has", predicate(core.Has), line},
	{"len", core.Len, line},
	{"type_of", core.TypeOf, line},
	{"int", core.Int, str("443")},
	{"float", core.Float, str("0.25")},
	{"string", core.String, value.JSON("443")},
	{"bool", core.Bool, str("yes")},
	{"lower", text.Lower, line},
	{"upper", text.Upper, line},
	{"trim", with(text.Trim, none), line},
	{"split", with(text.Split, str(" ")), line},
	{"join", with(text.Join, str(",")), list},
	{"replace", withTwo(text.Replace, str("root"), str("x")), line},
	{"replace_regex", withTwo(regex.Replace, port, str("$1")), line},
	{"slice", withTwo(text.Slice, value.JSON("1"), value.JSON("-1")), line},
	{"abs", core.Abs, value.JSON("-2")},
	{"round", core.Round, value.JSON("2.5")},
	{"floor", core.Floor, value.JSON("2.5")},
	{"ceil", core.Ceil, value.JSON("2.5")},
	{"keys", core.Keys, value.JSON(`{"a":1,"b":2}`)},
	{"any", predicate(func(c *value.Context, v value.Value) bool { return core.Any(c, v, value.Value.Exists) }), list},
	{"all", predicate(func(c *value.Context, v value.Value) bool { return core.All(c, v, value.Value.Exists) }), list},
	{"filter", with(core.Filter, value.Value.Exists), list},
	{"map", with(core.Map, func(v value.Value) value.Value { return v }), list},
	{"parse_json", core.ParseJSON, str(`{"user": "root", "ports": [22, 443]}`)},
	{"to_json", core.ToJSON, list},
	{"parse_kv", withTwo(parse.KV, none, none), str(`user=kim action="log in" src=10.1.2.3`)},
	{"parse_regex", with(regex.Parse, port), line},
	{"parse_csv", func(c *value.Context, v value.Value) value.Value { return parse.CSV(c, v, none, none, none) }, str(`a,"b,c",d`)},
	{"parse_syslog", with(syslog.Parse, none), str("<38>1 2026-01-31T08:00:00Z web sshd - - - hi")},
	{"parse_cef", parse.CEF, str(`CEF:0|V|P|1|7|Scan|5|msg=a\=b c spt=1`)},
	{"parse_url", parse.URL, str("https://example.org:8443/a?q=b+c")},
	{"now", alone(times.Now), none},
	{"parse_time", withTwo(times.Parse, nil, none), str("2026-01-31T08:00:00.250000+0100")},
	{"parse_time_with_format", withTwo(times.Parse, &times.Layout{Format: "%d.%m.%Y %H:%M"}, str("UTC")), str("01.07.2026 12:00")},
	{"format_time", with(times.Format, str("%Y/%m")), stamp},
	{"from_epoch", with(times.FromEpoch, str("s")), value.JSON("1767225600.25")},
	{"to_epoch", with(times.ToEpoch, str("ms")), stamp},
	{"in_cidr", predicate(func(c *value.Context, v value.Value) bool { return ip.InCIDR(c, v, networks) }), str("10.1.2.3")},
	{"is_private_ip", predicate(ip.IsPrivate), str("10.1.2.3")},
	{"sha256", digest.SHA256, line},
	{"hmac_sha256", with(digest.HMAC, digest.NewKey(secret.New("key"))), line},
	{"decode_base64", codec.Decode, str("aGVsbG8=")},
	{"encode_base64", codec.Encode, line},
	{"parse_kv_with_separator", withTwo(parse.KV, str(","), str(":")), str(`user: kim, action: "a, b"`)},
	{"parse_leef", parse.LEEF, str("LEEF:2.0|V|P|1|7|^|a=1^b=2")},
	{"parse_audit", parse.Audit, str("type=CWD msg=audit(1.2:3): cwd=2F61 msg='res=1'")},
	{"md5", digest.MD5, line},
	{"sha1", digest.SHA1, line},
	{"decode_hex", codec.DecodeHex, str("6869")},
	{"decode_url", parse.DecodeURL, str("a%20b")},
	{"uuid", alone(codec.UUID), none},
}

func newContext() *value.Context {
	return &value.Context{Limits: value.Limits{EventSize: 1 << 20, Depth: 32}}
}

func TestTheCommonFunctionsAllocateNothing(t *testing.T) {
	common := []string{"int", "float", "string", "bool", "lower", "upper", "in_cidr", "parse_json", "parse_kv", "now", "parse_time", "format_time", "from_epoch", "to_epoch",
		"md5", "sha1", "decode_hex", "decode_url", "parse_leef", "parse_audit"}
	for _, call := range calls {
		c := newContext()
		if allocations := testing.AllocsPerRun(100, func() { call.function(c, call.argument); c.Release(0) }); allocations > 0 && slices.Contains(common, call.name) {
			t.Errorf("%s allocates %v times", call.name, allocations)
		}
	}
}

func FuzzAnyTextGivesValidJSONOrAFailure(f *testing.F) {
	for i, call := range calls {
		argument, _ := newContext().Label(call.argument)
		f.Add(uint8(i), argument)
	}
	f.Fuzz(func(t *testing.T, choice uint8, argument string) {
		if !utf8.ValidString(argument) {
			t.Skip("an event holds only text")
		}
		c, call := newContext(), calls[int(choice)%len(calls)]
		if result := call.function(c, str(argument)); result.Exists() {
			if encoded := c.Encode(result); !json.Valid([]byte(encoded)) || !utf8.ValidString(encoded) {
				t.Fatalf("%s(%q) gives %q", call.name, argument, encoded)
			}
		}
	})
}

func BenchmarkFunctions(b *testing.B) {
	for _, call := range calls {
		b.Run(call.name, func(b *testing.B) {
			b.ReportAllocs()
			for c := newContext(); b.Loop(); c.Release(0) {
				call.function(c, call.argument)
			}
		})
	}
}
