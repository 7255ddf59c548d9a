package parse

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

var fixtureKeys = strings.Fields(`ts host level request_id method path status bytes_in bytes_out duration_ms
	client_address client_port upstream_address upstream_status tls_version tls_cipher user tenant region cache`)

// fixture is a picker of every other key, its function, and lines whose values vary in length.
type fixture struct {
	pick  func(*value.Context, value.Value) []value.Value
	whole func(*value.Context, value.Value) value.Value
	lines []value.Value
}

// fixtureLines spells a field for each key, and now and then an odd one in place of the first.
func fixtureLines(prefix, separator string, field func(key, text string) string, odd string) []value.Value {
	random := rand.New(rand.NewPCG(7, 8))
	lines := make([]value.Value, 1024)
	for i := range lines {
		var fields []string
		for n, key := range fixtureKeys {
			text := strings.Repeat("v", 1+n%7+random.IntN(8))
			fields = append(fields, field(key, text))
		}
		if random.IntN(20) == 0 {
			fields[0] = odd
		}
		lines[i] = value.String(prefix + strings.Join(fields, separator))
	}
	return lines
}

func fixtures() map[string]fixture {
	var keys, extension []scan.Path
	var indexes []int
	for i := 0; i < len(fixtureKeys); i += 2 {
		keys = append(keys, scan.Path{fixtureKeys[i]})
		extension = append(extension, scan.Path{"extension", fixtureKeys[i]})
		indexes = append(indexes, i)
	}
	bare := func(key, text string) string { return key + "=" + text }
	quoteSome := func(key, text string) string {
		if len(key)%2 == 0 {
			return fmt.Sprintf("%q", text)
		}
		return text
	}
	pair := func(key, text string) string { return bare(key, quoteSome(key, text)) }
	row := func(c *value.Context, v value.Value) value.Value {
		return CSV(c, v, value.Null(), value.Null(), value.Null())
	}
	bar := value.String("|")
	separated := func(c *value.Context, v value.Value) value.Value { return KV(c, v, bar, value.Null()) }
	return map[string]fixture{
		"kv":                  {NewKVPicker(keys, value.Null(), value.Null()).Pick, plainKV, fixtureLines("", " ", pair, `ts="a \"b\""`)},
		"kv with a separator": {NewKVPicker(keys, bar, value.Null()).Pick, separated, fixtureLines("", "|", pair, `ts="a \"b\""`)},
		"cef":                 {NewCEFPicker(extension).Pick, CEF, fixtureLines("CEF:0|Acme|Gate|1.2|100|Request|3|", " ", bare, `ts=a\=b`)},
		"csv":                 {NewCSVPicker(indexes, value.Null(), value.Null(), value.Null()).Pick, row, fixtureLines("", ",", quoteSome, `"a ""b"""`)},
	}
}

func TestPickersDoNotAllocate(t *testing.T) {
	for name, f := range fixtures() {
		c := newContext()
		allocations := testing.AllocsPerRun(2, func() {
			for _, line := range f.lines {
				f.pick(c, line)
				c.Release(0)
			}
		})
		if allocations != 0 {
			t.Errorf("%s allocates %v times", name, allocations)
		}
	}
}

func BenchmarkParse(b *testing.B) {
	for name, f := range fixtures() {
		c := newContext()
		b.Run(name+"/pick", func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				f.pick(c, f.lines[i%len(f.lines)])
				c.Release(0)
			}
		})
		b.Run(name+"/whole", func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				f.whole(c, f.lines[i%len(f.lines)])
				c.Release(0)
			}
		})
	}
}
