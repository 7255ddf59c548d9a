//go:build integration

package integration_test

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	. "github.com/pipec-dev/pipec/internal/programtest"
	"github.com/pipec-dev/pipec/internal/standin"
)

// Each thousandth of the lakeEvents is bad: it has no kind, which the path needs.
const lakeEvents, badLakeEvents = 100_000, 100

func lakeSpec(sink string) string {
	return `sources: in: {driver: "file", path: "in", watch: "20ms"}
topics: typed: #event: {n: int, kind?: string, user: {name: string}, ...}
pipelines: a: [{from: "in"}, {publish: "typed"}]
pipelines: b: [{subscribe: "typed"}, {to: "out"}]
sinks: out: ` + sink
}

func lakeLines(first, end int) string {
	var lines strings.Builder
	for n := first; n < end; n++ {
		kind := fmt.Sprintf(`"kind":"k%d",`, n%3)
		if n%1000 == 999 {
			kind = ""
		}
		fmt.Fprintf(&lines, `{"n":%d,%s"user":{"name":"u%[1]d"},"extra":%[1]d}`+"\n", n, kind)
	}
	return lines.String()
}

// awaitLastLetter waits for the dead letter of the event before end, and so until the sink has had all before it.
func awaitLastLetter(t *testing.T, p *Program, end int) {
	t.Helper()
	Await(t, "the last dead letter", func() bool { return strings.Contains(Text(p.Lines(DeadLetters)), fmt.Sprintf("u%d", end-1)) })
}

// expectLake finds each good event intact in the folder lake, and each bad one among the dead letters. It gives the
// number of rows.
func expectLake(t *testing.T, p *Program) (rows string) {
	t.Helper()
	const intact = `n % 1000 != 999 AND kind = 'k' || n % 3 AND "user".name = 'u' || n AND (_rest->>'extra') = n::VARCHAR`
	answer := duckDB(t, p.Dir, `SELECT count(DISTINCT n), bool_and(coalesce(`+intact+`, false)), count(*) FROM read_parquet('lake/*/*')`)
	rows, isRight := strings.CutPrefix(answer[0], fmt.Sprint(lakeEvents-badLakeEvents, "|true|"))
	if !isRight {
		t.Errorf("the distinct events, whether all are intact, and the rows are %s", answer)
	}
	letters := Text(p.Lines(DeadLetters))
	for n := 999; n < lakeEvents; n += 1000 {
		if !strings.Contains(letters, fmt.Sprintf(`\"u%d\"`, n)) {
			t.Errorf("event %d is no dead letter", n)
		}
	}
	return rows
}

func TestAParquetFolderHasEveryEventAfterAKill(t *testing.T) {
	t.Parallel()
	p := Build(t, lakeSpec(`{driver: "parquet", path: "lake/{kind}", max_size: 256Ki}`))
	p.Append("in", lakeLines(0, lakeEvents/2))
	run := p.Start()
	Await(t, "a first file", func() bool {
		paths, _ := filepath.Glob(p.Path("lake/*/*.parquet"))
		return len(paths) > 0
	})
	run.Kill()
	p.Append("in", lakeLines(lakeEvents/2, lakeEvents))
	run = p.Start()
	awaitLastLetter(t, p, lakeEvents)
	run.Stop()
	expectLake(t, p)
}

func TestParquetInMinIOHasEveryEventOnceAfterItsRestart(t *testing.T) {
	t.Parallel()
	p := Build(t, lakeSpec(`{driver: "aws_s3", bucket: "logs", prefix: "lake/{kind}/", format: "parquet", endpoint: {env: "PEER"}, max_size: 256Ki}`))
	m := startMinIO(t)
	bucket := new(standin.Bucket)
	_, err := m.objects.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: bucket})
	Must(t, err)
	list := func() *s3.ListObjectsV2Output {
		listing, err := m.objects.ListObjectsV2(t.Context(), &s3.ListObjectsV2Input{Bucket: bucket})
		Must(t, err)
		return listing
	}
	p.Env = []string{"PEER=" + *m.config.BaseEndpoint, "AWS_REGION=us-east-1", "AWS_ACCESS_KEY_ID=" + minioUser, "AWS_SECRET_ACCESS_KEY=" + minioPassword}
	p.Append("in", lakeLines(0, lakeEvents/2))
	run := p.Start()
	Await(t, "a first object", func() bool { return len(list().Contents) > 0 })
	Must(t, m.server.Process.Kill())
	_ = m.server.Wait() // it reports the kill
	p.Append("in", lakeLines(lakeEvents/2, lakeEvents))
	run.AwaitLog("will keep trying")
	m.start()
	awaitLastLetter(t, p, lakeEvents)
	run.Stop()

	for _, object := range list().Contents {
		reply, err := m.objects.GetObject(t.Context(), &s3.GetObjectInput{Bucket: bucket, Key: object.Key})
		Must(t, err)
		content, err := io.ReadAll(reply.Body)
		Must(t, err)
		Must(t, reply.Body.Close())
		p.Append(*object.Key, string(content))
	}
	if rows := expectLake(t, p); rows != fmt.Sprint(lakeEvents-badLakeEvents) {
		t.Errorf("there are %s rows", rows)
	}
}
