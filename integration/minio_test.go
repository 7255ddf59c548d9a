//go:build integration

package integration_test

import (
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	. "github.com/pipec-dev/pipec/internal/programtest"
	"github.com/pipec-dev/pipec/internal/standin"
)

const minioUser, minioPassword = "tester", "test-password"

// minio is a real MinIO for the objects, with the stand-in for their queue.
type minio struct {
	t       *testing.T
	config  aws.Config
	objects *s3.Client
	queue   *standin.AWS
	// server keeps its objects in dir.
	server       *exec.Cmd
	address, dir string
}

// start runs the server, again after a kill.
func (m *minio) start() {
	t, address := m.t, m.address
	cmd := exec.Command("minio", "server", "--quiet", "--address", address, m.dir)
	cmd.Env = []string{
		"HOME=" + t.TempDir(), "MINIO_ROOT_USER=" + minioUser, "MINIO_ROOT_PASSWORD=" + minioPassword,
		"MINIO_UPDATE=off", "MINIO_BROWSER=off", "MINIO_CALLHOME_ENABLE=off",
	}
	serve(t, address, cmd)
	m.server = cmd
	Await(t, "MinIO to be ready", func() bool {
		response, err := http.Get("http://" + address + "/minio/health/cluster")
		if err != nil {
			return false
		}
		defer response.Body.Close()
		return response.StatusCode == http.StatusOK
	})
}

func startMinIO(t *testing.T) *minio {
	address := FreeAddress(t)
	m := &minio{t: t, address: address, dir: t.TempDir()}
	m.start()
	listener, err := standin.Listen("0")
	Must(t, err)
	m.queue, err = standin.StartAWS(listener, 2*time.Second)
	Must(t, err)
	t.Cleanup(m.queue.Stop)
	m.config = aws.Config{Region: "us-east-1", BaseEndpoint: new("http://" + address), Credentials: credentials.NewStaticCredentialsProvider(minioUser, minioPassword, "")}
	m.objects = s3.NewFromConfig(m.config, func(options *s3.Options) { options.UsePathStyle = true })
	return m
}

// envAllowing gives a program's environment, with credentials for the statements of a policy and no more.
func (m *minio) envAllowing(statements ...string) []string {
	policy := `{"Version":"2012-10-17","Statement":[` + strings.Join(statements, ",") + `]}`
	session, err := sts.NewFromConfig(m.config).AssumeRole(m.t.Context(), &sts.AssumeRoleInput{
		RoleArn: new("arn:aws:iam::123456789012:role/logs"), RoleSessionName: new("test"), Policy: &policy,
	})
	Must(m.t, err)
	return []string{
		"PEER=" + *m.config.BaseEndpoint, "AWS_ENDPOINT_URL_SQS=http://" + m.queue.Address(), "AWS_ACCESS_KEY_ID=" + *session.Credentials.AccessKeyId,
		"AWS_SECRET_ACCESS_KEY=" + *session.Credentials.SecretAccessKey, "AWS_SESSION_TOKEN=" + *session.Credentials.SessionToken,
	}
}

func allow(action, keys string) string {
	return fmt.Sprintf(`{"Effect":"Allow","Action":[%q],"Resource":["arn:aws:s3:::%s/%s"]}`, action, standin.Bucket, keys)
}

// put stores an object, and gives its notification.
func (m *minio) put(key, content string) string {
	reply, err := m.objects.PutObject(m.t.Context(), &s3.PutObjectInput{Bucket: new(standin.Bucket), Key: &key, Body: strings.NewReader(content)})
	Must(m.t, err)
	return standin.NotificationOf(key, aws.ToString(reply.VersionId), strings.Trim(*reply.ETag, `"`))
}

// read runs a fresh copy of a program until it has deleted some messages.
func (m *minio) read(built *Program, env []string, messages ...string) *Program {
	p := built.Fresh(m.t)
	p.Env = env
	for _, message := range messages {
		m.queue.Send("q", message, nil)
	}
	run := p.Start()
	Await(m.t, "every deletion", func() bool { return m.queue.Undeleted("q") == 0 })
	run.Stop()
	return p
}

func expectOneLetter(t *testing.T, p *Program, phrase string) {
	t.Helper()
	letters := p.Lines(DeadLetters)
	if len(letters) != 1 || !strings.Contains(letters[0], phrase) {
		t.Errorf("want one dead letter with %q, got %q", phrase, letters)
	}
}

func TestMinIO(t *testing.T) {
	t.Parallel()
	reader := Build(t, `sources: in: {driver: "aws_s3", queue_url: "http://127.0.0.1/0/q", endpoint: {env: "PEER"}, source_type: "x"}
pipelines: a: [{from: "in"}, {drop: ["source_type"]}, {to: "out"}]
sinks: out: {driver: "file", path: "out"}`)
	bucket := new(standin.Bucket)

	t.Run("overwritten objects", func(t *testing.T) {
		m := startMinIO(t)
		_, err := m.objects.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: bucket})
		Must(t, err)
		reading := m.envAllowing(allow("s3:GetObject", "*"), allow("s3:GetObjectVersion", "*"))
		p := m.read(reader, reading, m.put("plain", `{"n":1}`), m.put("plain", `{"n":2}`))
		Equal(t, p.Lines("out"), []string{`{"n":2}`})
		expectOneLetter(t, p, "overwritten")

		_, err = m.objects.PutBucketVersioning(t.Context(), &s3.PutBucketVersioningInput{
			Bucket: bucket, VersioningConfiguration: &types.VersioningConfiguration{Status: types.BucketVersioningStatusEnabled},
		})
		Must(t, err)
		versions := []string{m.put("a b+c", `{"n":3}`), m.put("a b+c", `{"n":4}`)}
		EqualUnordered(t, m.read(reader, reading, versions...).Lines("out"), []string{`{"n":3}`, `{"n":4}`})

		// MinIO lets s3:GetObject read any version, so a condition takes that away.
		const denyVersions = `{"Effect":"Deny","Action":["s3:GetObject"],"Resource":["arn:aws:s3:::*"],"Condition":{"StringLike":{"s3:versionid":"*-*"}}}`
		p = m.read(reader, m.envAllowing(allow("s3:GetObject", "*"), denyVersions), versions...)
		Equal(t, p.Lines("out"), []string{`{"n":4}`})
		expectOneLetter(t, p, "allow s3:GetObjectVersion")
	})

	t.Run("forbidden and deleted keys, without ListBucket", func(t *testing.T) {
		m := startMinIO(t)
		_, err := m.objects.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: bucket})
		Must(t, err)
		m.put("open/a", `{"n":1}`)
		m.put("closed/b", `{"n":2}`)
		m.put("open/c", `{"n":3}`)
		m.queue.Send("q", `{"s3Bucket":"logs","s3ObjectKey":["open/a","closed/b","open/deleted","open/c"]}`, nil)
		p := reader.Fresh(t)
		p.Env = m.envAllowing(allow("s3:GetObject", "open/*"))
		run := p.Start()
		p.AwaitLines("out", 2)
		run.Stop()
		run.Expect(0, "check that the credentials have s3:GetObject")
		Equal(t, p.Lines("out"), []string{`{"n":1}`, `{"n":3}`})
		if m.queue.Undeleted("q") != 1 {
			t.Error("the message with the forbidden key was deleted")
		}
	})

	t.Run("Object Lock", func(t *testing.T) {
		m := startMinIO(t)
		_, err := m.objects.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: bucket, ObjectLockEnabledForBucket: new(true)})
		Must(t, err)
		_, err = m.objects.PutObjectLockConfiguration(t.Context(), &s3.PutObjectLockConfigurationInput{
			Bucket: bucket, ObjectLockConfiguration: &types.ObjectLockConfiguration{
				ObjectLockEnabled: types.ObjectLockEnabledEnabled,
				Rule:              &types.ObjectLockRule{DefaultRetention: &types.DefaultRetention{Mode: types.ObjectLockRetentionModeCompliance, Days: new(int32(1))}},
			},
		})
		Must(t, err)
		writer := Build(t, `sources: in: driver: "stdin"
pipelines: a: [{from: "in"}, {to: "out"}]
sinks: out: {driver: "aws_s3", bucket: "logs", prefix: "kind={kind}/", endpoint: {env: "PEER"}, role_arn: "arn:aws:iam::123456789012:role/logs"}`)
		writer.Env = []string{"PEER=" + *m.config.BaseEndpoint, "AWS_ACCESS_KEY_ID=" + minioUser, "AWS_SECRET_ACCESS_KEY=" + minioPassword}
		writer.Run(strings.NewReader(Text(Events(0, 5000)))).Expect(0)

		listing, err := m.objects.ListObjectVersions(t.Context(), &s3.ListObjectVersionsInput{Bucket: bucket})
		Must(t, err)
		var messages []string
		for _, version := range listing.Versions {
			_, err = m.objects.DeleteObject(t.Context(), &s3.DeleteObjectInput{Bucket: bucket, Key: version.Key, VersionId: version.VersionId})
			if err == nil {
				t.Errorf("%s was not locked", *version.Key)
			}
			messages = append(messages, standin.NotificationOf(*version.Key, *version.VersionId, strings.Trim(*version.ETag, `"`)))
		}
		p := m.read(reader, m.envAllowing(allow("s3:GetObject", "*"), allow("s3:GetObjectVersion", "*")), messages...)
		EqualUnordered(t, p.Lines("out"), Events(0, 5000))
	})
}
