//go:build integration

package integration_test

import (
	"net"
	"os/exec"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	. "github.com/pipec-dev/pipec/internal/programtest"
	"github.com/pipec-dev/pipec/internal/standin"
)

// serve starts a server that lasts for the test, and waits until it listens.
func serve(t *testing.T, address string, cmd *exec.Cmd) {
	Must(t, cmd.Start())
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	Await(t, cmd.Path, func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
}

func TestKcatProducesAndConsumes(t *testing.T) {
	t.Parallel()
	listener, err := standin.Listen("0")
	Must(t, err)
	kafka, err := standin.StartKafka(listener, []string{"in", "out"})
	Must(t, err)
	defer kafka.Cluster.Close()
	p := Build(t, `sources: in: {driver: "kafka", brokers: [{env: "PEER"}], topics: ["in"], group: "g"}
sources: in: routing: {default: null, rules: [{match_field: ".headers.kind", match_value: "app", source_type: "app"}]}
pipelines: a: [{from: "in"}, {to: "out"}]
sinks: out: {driver: "kafka", brokers: [{env: "PEER"}], topic: "out", key: "$meta.key", headers: type: "source_type"}`)
	p.Env = []string{"PEER=" + kafka.Address()}
	tool(t, p.Dir, "k1|{\"n\":1}\nk2|{\"n\":2}\n", "kcat", "-b", kafka.Address(), "-P", "-t", "in", "-K|", "-H", "kind=app")
	run := p.Start()
	got := tool(t, p.Dir, "", "kcat", "-b", kafka.Address(), "-C", "-t", "out", "-o", "beginning", "-c", "2", "-f", "%k %h %s\n")
	run.Stop()
	EqualUnordered(t, Lines(got), []string{`k1 type=app {"n":1,"source_type":"app"}`, `k2 type=app {"n":2,"source_type":"app"}`})
}

// One program writes objects under an assumed role, moto announces them, and another reads them.
func TestMotoSendsBucketNotifications(t *testing.T) {
	t.Parallel()
	address := FreeAddress(t)
	serve(t, address, exec.Command("moto_server", "-H", "127.0.0.1", "-p", strings.TrimPrefix(address, "127.0.0.1:")))
	config := aws.Config{Region: "us-east-1", BaseEndpoint: new("http://" + address), Credentials: credentials.NewStaticCredentialsProvider("test", "test", "")}
	objects := s3.NewFromConfig(config, func(options *s3.Options) { options.UsePathStyle = true })
	queue, err := sqs.NewFromConfig(config).CreateQueue(t.Context(), &sqs.CreateQueueInput{QueueName: new("q")})
	Must(t, err)
	_, err = objects.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: new("logs")})
	Must(t, err)
	_, err = objects.PutBucketNotificationConfiguration(t.Context(), &s3.PutBucketNotificationConfigurationInput{
		Bucket: new("logs"), NotificationConfiguration: &types.NotificationConfiguration{QueueConfigurations: []types.QueueConfiguration{
			{QueueArn: new("arn:aws:sqs:us-east-1:123456789012:q"), Events: []types.Event{"s3:ObjectCreated:*"}},
		}},
	})
	Must(t, err)

	const access = `endpoint: {env: "PEER"}, role_arn: "arn:aws:iam::123456789012:role/logs"`
	writer := Build(t, `sources: in: driver: "stdin"
pipelines: a: [{from: "in"}, {to: "out"}]
sinks: out: {driver: "aws_s3", bucket: "logs", prefix: "a b+c/kind={kind}/", compression: "zstd", `+access+`}`)
	reader := Build(t, `sources: in: {driver: "aws_s3", queue_url: {env: "QUEUE"}, source_type: "x", `+access+`}
pipelines: a: [{from: "in"}, {where: "$meta.key startsWith 'a b+c/kind=' + kind"}, {drop: ["source_type"]}, {to: "out"}]
sinks: out: {driver: "file", path: "out"}`)
	writer.Env = []string{"PEER=http://" + address, "QUEUE=" + *queue.QueueUrl, "AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test"}
	reader.Env = writer.Env
	writer.Run(strings.NewReader(Text(Events(0, 5000)))).Expect(0)
	run := reader.Start()
	reader.AwaitLines("out", 5000)
	run.Stop()
	EqualUnordered(t, reader.Lines("out"), Events(0, 5000))
	Equal(t, reader.Lines(DeadLetters), nil)
}
