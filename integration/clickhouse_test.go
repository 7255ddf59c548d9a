//go:build integration

package integration_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/pipec-dev/pipec/compiler/ddl"
	. "github.com/pipec-dev/pipec/internal/programtest"
	"github.com/pipec-dev/pipec/runtime/column"
)

// clickHouseConfig takes a port and a folder. The zone is not UTC, so that a time which depends on it shows.
const clickHouseConfig = `<yandex>
<logger><level>error</level><console>1</console></logger>
<listen_host>127.0.0.1</listen_host><http_port>%s</http_port><path>%s/</path>
<timezone>Asia/Tokyo</timezone><mark_cache_size>5368709120</mark_cache_size><users_config>config.xml</users_config>
<profiles><default/></profiles><quotas><default/></quotas>
<users><default><password>test-password</password><networks><ip>127.0.0.1</ip></networks><profile>default</profile><quota>default</quota></default></users>
</yandex>`

const clickHouseSpec = `sources: in: {driver: "file", path: "in", watch: "20ms"}
pipelines: a: [{from: "in"}, {to: "out"}]
sinks: out: {driver: "clickhouse", url: {env: "PEER"}, table: {env: "TABLE"}, password: {secret: "PASSWORD"}}`

// clickHouse is a server's HTTP interface.
type clickHouse struct {
	t       *testing.T
	address string
}

func (c clickHouse) query(sql string) []string {
	c.t.Helper()
	request, err := http.NewRequest(http.MethodPost, "http://"+c.address, strings.NewReader(sql))
	Must(c.t, err)
	request.SetBasicAuth("default", "test-password")
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	Must(c.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	Must(c.t, err)
	if response.StatusCode != http.StatusOK {
		c.t.Fatalf("%s: %s", sql, body)
	}
	return Lines(string(body))
}

// awaitRows waits for an aggregate over a table to reach a count.
func (c clickHouse) awaitRows(aggregate string, count int) {
	c.t.Helper()
	Await(c.t, fmt.Sprint(count, " of ", aggregate), func() bool {
		got, err := strconv.Atoi(c.query("SELECT " + aggregate)[0])
		return err == nil && got >= count
	})
}

// program gives a fresh copy of a program, which inserts into a table.
func (c clickHouse) program(built *Program, table string) *Program {
	p := built.Fresh(c.t)
	p.Env = []string{"PEER=http://" + c.address, "TABLE=" + table, "PASSWORD=test-password"}
	return p
}

func TestClickHouseServer(t *testing.T) {
	t.Parallel()
	server, dir := clickHouse{t, FreeAddress(t)}, t.TempDir()
	_, port, _ := net.SplitHostPort(server.address)
	config := filepath.Join(dir, "config.xml")
	Must(t, os.WriteFile(config, fmt.Appendf(nil, clickHouseConfig, port, dir), 0o600))
	start := func() *exec.Cmd {
		cmd := exec.Command("clickhouse-server", "--config-file="+config)
		cmd.Dir = dir
		serve(t, server.address, cmd)
		return cmd
	}
	p := server.program(Build(t, clickHouseSpec), "my `logs`; --")
	const table, total = "`my \\`logs\\`; --`", 100_000
	var want []string
	write := func(first, end int) {
		var events []string
		for n := first; n < end; n++ {
			// The sink finds the first three faults, and the server the last.
			more, isBad := map[int]string{1: `"port":65536`, 2: `"port":null`, 3: `"extra":1`, 4: `"tag":{"a":[1],"b":[]}`}[n%20_000]
			if !isBad {
				more = `"port":443`
				want = append(want, fmt.Sprintf("%d\t1767225600\t10.0.0.1\t443", n))
			}
			events = append(events, fmt.Sprintf(`{"n":%d,"time":"2026-01-01T01:00:00+01:00","src":{"ip":"10.0.0.1"},%s}`, n, more))
		}
		p.Append("in", Text(events))
	}

	t.Log("it waits for its table")
	process := start()
	write(0, total/2)
	run := p.Start()
	run.AwaitLog("the table does not exist")
	server.query("CREATE TABLE " + table + " (n UInt32, time DateTime, `src.ip` String, port UInt16 DEFAULT 80, tag Nested(a Int8, b Int8)) ENGINE = MergeTree ORDER BY n")
	server.awaitRows("uniqExact(n) FROM "+table, total/4)

	t.Log("it goes on after a restart")
	Must(t, process.Process.Signal(syscall.SIGTERM))
	Must(t, process.Wait())
	write(total/2, total)
	start()
	server.awaitRows("uniqExact(n) FROM "+table, len(want))
	p.AwaitLines(DeadLetters, total-len(want))
	Equal(t, server.query("SELECT DISTINCT n, toUInt32(time), `src.ip`, port FROM "+table+" ORDER BY n"), want)

	t.Log("it uses a new column")
	server.query("ALTER TABLE " + table + " ADD COLUMN _rest String")
	p.Append("in", `{"n":100000,"src":{"city":"Oslo"}}`+"\n")
	server.awaitRows("uniqExact(n) FROM "+table, len(want)+1)
	Equal(t, server.query("SELECT _rest FROM "+table+" WHERE n = 100000"), []string{`{"src":{"city":"Oslo"}}`})
	run.Stop()
	letters := Text(p.Lines(DeadLetters))
	for _, reason := range []string{"does not fit the type UInt16", "is not Nullable", "has no column", "code 190"} {
		if strings.Count(letters, reason) != 5 {
			t.Errorf("want 5 dead letters with %q, got %s", reason, letters)
		}
	}

	t.Log("a row that breaks a view is stored once")
	server.query("CREATE TABLE viewed (s String) ENGINE = MergeTree ORDER BY s")
	server.query("CREATE MATERIALIZED VIEW numbers ENGINE = MergeTree ORDER BY n AS SELECT toInt32(s) AS n FROM viewed")
	p = server.program(p, "viewed")
	p.Append("in", `{"s":"bad"}`+"\n")
	run = p.Start()
	p.AwaitLines(DeadLetters, 1)
	p.Append("in", `{"s":"1"}`+"\n")
	server.awaitRows("count() FROM numbers", 1)
	run.Stop()
	Equal(t, server.query("SELECT s FROM viewed ORDER BY s"), []string{"1", "bad"})
}

func TestClickHouseOfToday(t *testing.T) {
	t.Parallel()
	address, built := FreeAddress(t), Build(t, clickHouseSpec)
	_, port, _ := net.SplitHostPort(address)
	serve(t, address, exec.Command("node", "testdata/chdb_front.js", port, t.TempDir()))

	t.Run("the printed table", func(t *testing.T) {
		server := clickHouse{t, address}
		record := column.Column{Kind: column.Record, Fields: []column.Column{{Name: "1 `k`", Kind: column.Int}}}
		server.query(ddl.Table("printed", []column.Column{
			{Name: "list", Kind: column.List, Element: &record, IsOptional: true},
			{Name: "mixed"},
			{Name: "src", Kind: column.Record, Fields: record.Fields, IsOptional: true},
			{Name: "time", Kind: column.Time},
		}))
		p := server.program(built, "printed")
		run := p.Start()
		const event = "{\"list\":[{\"1 `k`\":1}],\"mixed\":[1,\"a\"],\"src\":{\"1 `k`\":2,\"x\":3},\"time\":\"2026-01-01T00:00:00.123456789Z\"}\n"

		t.Log("a retry inserts nothing, and an equal batch is no retry")
		response, err := http.Get("http://" + address + "/lose-reply")
		Must(t, err)
		Must(t, response.Body.Close())
		p.Append("in", event)
		run.AwaitLog("will keep trying")
		p.Append("in", event)
		server.awaitRows("count() FROM printed", 2)
		p.Append("in", `{"list":null,"time":"2027-01-01T00:00:00Z"}`+"\n")
		server.awaitRows("uniqExact(time) FROM printed", 2)
		run.Stop()
		const row = "[(1)]\t(2)\t2026-01-01 00:00:00.123456789\t" + `{"mixed":[1,"a"],"src":{"x":3}}`
		Equal(t, server.query("SELECT * FROM printed ORDER BY time"), []string{row, row, "[]\t(NULL)\t2027-01-01 00:00:00.000000000\t" + `{"list":null}`})
	})

	t.Run("types", func(t *testing.T) {
		server := clickHouse{t, address}
		// Each column gets a value that it holds, and one that becomes a dead letter.
		columns := []struct{ typ, good, want, bad string }{
			{"UInt8", "true", "1", "300"},
			{"Int128", "-1e30", "-1000000000000000000000000000000", "1e39"},
			{"UInt64", `"18446744073709551615"`, "18446744073709551615", "-1"},
			{"Int8 DEFAULT 7", "null", "7", "1.5"},
			{"Float64", "0.30000000000000004", "0.30000000000000004", "9007199254740993"},
			{"Float32", "1.5", "1.5", "1e39"},
			{"Decimal(5, 2)", "1.5e1", "15", "1.005"},
			{"Bool", "1", "true", "2"},
			{"LowCardinality(String)", `{"a":"\u00e9"}`, `{"a":"\u00e9"}`, "null"},
			{"String", `"\ud83d\u00e9"`, "\ufffdé", "null"},
			{"FixedString(2)", `"ab"`, "ab", `"abc"`},
			{`Enum8('a\', b' = 1)`, `"a', b"`, "a', b", `"1"`},
			{"UUID", `"61f0c404-5cb3-11e7-907b-a6006ad3dba0"`, "61f0c404-5cb3-11e7-907b-a6006ad3dba0", `"61f0"`},
			{"IPv4", `"10.0.0.1"`, "10.0.0.1", `"::1"`},
			{"IPv6", `"10.0.0.1"`, "::ffff:10.0.0.1", `"x"`},
			{"Date", `"2026-02-03T23:00:00-02:00"`, "2026-02-04", `"1969-12-31"`},
			{"Date32", `"1900-01-01"`, "1900-01-01", `"1899-12-31"`},
			{"DateTime('Asia/Tokyo')", "1767225605", "2026-01-01 09:00:05", `"2026-01-01 00:00:00"`},
			{"DateTime64(3, 'Asia/Tokyo')", "1767225600123", "2026-01-01 09:00:00.123", `"2300-01-01T00:00:00Z"`},
			{"DateTime64(9, 'UTC')", `"1969-12-31 23:59:58.25"`, "1969-12-31 23:59:58.250000000", `"2263-01-01T00:00:00Z"`},
			{"Array(Nullable(Int8))", "[1,null]", "[1,NULL]", "[128]"},
			{"Map(UInt8, Array(String))", `{"1":["a"]}`, "{1:['a']}", `{"256":[]}`},
			{"Tuple(Int8, String)", `[1,"a"]`, "(1,'a')", "[1]"},
			{"Tuple(a Int8, b Int8)", `{"b":1}`, "(0,1)", `{"c":1}`},
			{"JSON", `{"a":{"b":"c"}}`, `{"a":{"b":"c"}}`, "1"},
			{"Int8, CONSTRAINT small CHECK last < 9", "1", "1", "9"},
		}
		var definitions, good, want, bad []string
		for i, c := range columns {
			name := fmt.Sprint("c", i)
			if i == len(columns)-1 {
				name = "last"
			}
			definitions = append(definitions, name+" "+c.typ)
			good = append(good, fmt.Sprintf("%q:%s", name, c.good))
			want = append(want, c.want)
			bad = append(bad, fmt.Sprintf("{%q:%s}", name, c.bad))
		}
		server.query("CREATE TABLE types (" + strings.Join(definitions, ", ") + ") ENGINE = MergeTree ORDER BY tuple()")
		p := server.program(built, "types")
		p.Append("in", Text(bad)+"{"+strings.Join(good, ",")+"}\n")
		run := p.Start()
		p.AwaitLines(DeadLetters, len(bad))
		server.awaitRows("count() FROM types", 1)
		run.Stop()
		Equal(t, strings.Split(strings.Join(server.query("SELECT * FROM types"), "\t"), "\t"), want)
	})
}
