package e2e_test

import (
	"fmt"
	"testing"

	. "github.com/pipec-dev/pipec/internal/programtest"
	"github.com/pipec-dev/pipec/internal/standin"
)

func TestS3ReadsEveryFormOfNotification(t *testing.T) {
	t.Parallel()
	aws, env := startAWS(t)
	p := Build(t, `sources: in: {driver: "aws_s3", queue_url: "http://127.0.0.1/0/q", endpoint: {env: "PEER"}, routing: {default: "other", rules: [
	{match_type: "prefix", match_value: "a b+c=d:%", source_type: "odd"},
	{match_field: ".attributes.kind", match_value: "labelled", source_type: "labelled"},
	{match_type: "suffix", match_value: "digest", source_type: null},
]}}
pipelines: a: [{from: "in"}, {to: "out"}]
sinks: out: driver: "stdout"`)
	p.Env = env
	for key, content := range map[string]string{
		"a b+c=d:%/1": gzipped(`{"n":1}`) + gzipped(`{"n":2}`), "sns": `{"n":3}`, "bridge": `{"n":4}`, "trail": `{"n":5}`, "cut": gzipped(`{"n":6}` + "\n")[:28],
	} {
		Must(t, aws.Put(key, content))
	}
	aws.Send("q", standin.Notification("bridge"), map[string]string{"kind": "labelled"})
	for _, body := range []string{
		standin.Notification("a b+c=d:%/1"), standin.Notification("cut"), standin.Notification("vanished"), standin.Notification("absent.digest"),
		fmt.Sprintf(`{"Type":"Notification","Message":%q,"MessageAttributes":{"kind":{"Type":"String","Value":"labelled"}}}`, standin.Notification("sns")),
		`{"source":"aws.s3","detail-type":"Object Created","detail":{"bucket":{"name":"logs"},"object":{"key":"bridge"}}}`,
		`{"source":"aws.s3","detail-type":"Object Deleted","detail":{"bucket":{"name":"logs"},"object":{"key":"bridge"}}}`,
		`{"s3Bucket":"logs","s3ObjectKey":["trail"]}`, `{"Event":"s3:TestEvent"}`, `{"Message":"CloudTrail validation message."}`, "hello",
	} {
		aws.Send("q", body, nil)
	}
	run := p.Start()
	Await(t, "every deletion", func() bool { return aws.Undeleted("q") == 0 })
	run.Stop()
	EqualUnordered(t, run.Lines(), []string{
		`{"n":1,"source_type":"odd"}`, `{"n":2,"source_type":"odd"}`, `{"n":3,"source_type":"labelled"}`, `{"n":4,"source_type":"other"}`,
		`{"n":4,"source_type":"labelled"}`, `{"n":5,"source_type":"other"}`, `{"n":6,"source_type":"other"}`,
	})
	expectDeadLetters(t, p.Lines(DeadLetters), []string{`truncated","origin":{"source":"sources.in","bucket":"logs","key":"cut"`, "NoSuchKey", "not an S3 notification"})
}

func TestS3GoesOnInAnObjectWhoseConnectionBroke(t *testing.T) {
	t.Parallel()
	aws, env := startAWS(t)
	p, events := Build(t, `sources: in: {driver: "aws_s3", queue_url: "http://127.0.0.1/0/q", endpoint: {env: "PEER"}, source_type: "x"}
pipelines: a: [{from: "in"}, {drop: ["source_type"]}, {to: "out"}]
sinks: out: {driver: "file", path: "out"}`), Events(0, 200_000)
	p.Env = env
	pipe := stalledPipe(t, p, "out")
	Must(t, aws.Put("large", Text(events)))
	aws.Send("q", standin.Notification("large"), nil)
	run := p.Start()
	run.AwaitLog("holds up what feeds it")
	aws.SetDown(true)
	aws.SetDown(false)
	Equal(t, readLines(pipe, len(events)), events)
	Await(t, "the deletion", func() bool { return aws.Undeleted("q") == 0 })
	run.Stop()
}
