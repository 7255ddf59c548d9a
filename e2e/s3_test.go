package e2e_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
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

// s3Scene is a program with a bucket and a queue of its own.
type s3Scene struct {
	*Program
	aws *standin.AWS
	t   *testing.T
}

func playS3Scenes(t *testing.T, built *Program, scenes map[string]func(t *testing.T, s s3Scene)) {
	for name, play := range scenes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			aws, env := startAWS(t)
			p := built.Fresh(t)
			p.Env = env
			play(t, s3Scene{p, aws, t})
		})
	}
}

// announce stores the object "k", and queues its notification.
func (s s3Scene) announce(content string) {
	notification, err := s.aws.PutAnnounced("k", content)
	Must(s.t, err)
	s.aws.Send("q", notification, nil)
}

// drain stops a program once its queue is empty.
func (s s3Scene) drain(run *Process) *Process {
	Await(s.t, "every deletion", func() bool { return s.aws.Undeleted("q") == 0 })
	run.Stop()
	return run
}

// uploaded gives the events of every object.
func (s s3Scene) uploaded() (events []string) {
	contents, err := s.aws.Contents()
	Must(s.t, err)
	for _, content := range contents {
		events = append(events, Lines(unpacked(strings.NewReader(content)))...)
	}
	return events
}

func overwritten(isVersioned bool, rules standin.BucketRules, letter string) func(*testing.T, s3Scene) {
	return func(t *testing.T, s s3Scene) {
		if isVersioned {
			Must(t, s.aws.KeepVersions())
		}
		s.aws.SetRules(rules)
		s.announce(`{"n":1}`)
		s.announce(`{"n":2}`)
		run := s.drain(s.Start())
		if letter == "" {
			EqualUnordered(t, s.Lines("out"), []string{`{"n":1}`, `{"n":2}`})
			return
		}
		Equal(t, s.Lines("out"), []string{`{"n":2}`})
		expectDeadLetters(t, s.Lines(DeadLetters), []string{letter})
		run.Expect(0, "lost_objects=1")
	}
}

func misconfigured(refusal standin.S3Error, advice string) func(*testing.T, s3Scene) {
	return postponed(standin.BucketRules{Refusals: map[string]standin.S3Error{"": refusal}}, advice)
}

// postponed expects an object to be read once the bucket no longer has these rules.
func postponed(rules standin.BucketRules, advice string) func(*testing.T, s3Scene) {
	return func(t *testing.T, s s3Scene) {
		s.aws.SetRules(rules)
		s.announce(`{"n":1}`)
		run := s.Start()
		run.AwaitLog("goes back to the queue")
		s.aws.SetRules(standin.BucketRules{})
		s.drain(run).Expect(0, advice)
		Equal(t, s.Lines("out"), []string{`{"n":1}`})
		Equal(t, s.Lines(DeadLetters), nil)
	}
}

func TestS3SourceAgreesWithTheService(t *testing.T) {
	t.Parallel()
	built := Build(t, `sources: in: {driver: "aws_s3", queue_url: "http://127.0.0.1/0/q", endpoint: {env: "PEER"}, source_type: "x"}
sources: in: requester_pays: true
pipelines: a: [{from: "in"}, {drop: ["source_type"]}, {to: "out"}]
sinks: out: {driver: "file", path: "out"}`)
	playS3Scenes(t, built, map[string]func(*testing.T, s3Scene){
		"each version is read":              overwritten(true, standin.BucketRules{}, ""),
		"a forbidden version is lost":       overwritten(true, standin.BucketRules{DeniesVersions: true}, "allow s3:GetObjectVersion"),
		"an overwritten object is lost":     overwritten(false, standin.BucketRules{}, "overwritten"),
		"a store may ignore If-Match":       overwritten(false, standin.BucketRules{IgnoresIfMatch: true}, "overwritten"),
		"InvalidArgument blames no object":  misconfigured(standin.S3Error{Status: 400, Code: "InvalidArgument"}, "check endpoint"),
		"a missing bucket blames no object": misconfigured(standin.S3Error{Status: 404, Code: "NoSuchBucket"}, "check the bucket's name"),
		"a hang-up is not an empty object":  postponed(standin.BucketRules{HangsUp: true}, "the network"),
		"a hang-up does not end a begun object": func(t *testing.T, s s3Scene) {
			pipe := stalledPipe(t, s.Program, "out")
			events := Events(0, 200_000)
			s.announce(Text(events))
			run := s.Start()
			run.AwaitLog("holds up what feeds it")
			s.aws.SetRules(standin.BucketRules{HangsUp: true})
			s.aws.SetDown(true)
			s.aws.SetDown(false)
			read := make(chan []string)
			go func() { read <- readLines(pipe, len(events)) }()
			Await(t, "a try to resume", func() bool { return s.aws.HangUps() > 0 })
			s.aws.SetRules(standin.BucketRules{})
			Equal(t, <-read, events)
			s.drain(run)
		},
		"a download does not resume in other content": func(t *testing.T, s s3Scene) {
			s.aws.SetRules(standin.BucketRules{IgnoresIfMatch: true})
			pipe := stalledPipe(t, s.Program, "out")
			s.announce(strings.Repeat(`{"old":"`+strings.Repeat("x", 1000)+`"}`+"\n", 30_000))
			run := s.Start()
			run.AwaitLog("holds up what feeds it")
			Must(t, s.aws.Put("k", strings.Repeat(`{"new":"`+strings.Repeat("x", 1000)+`"}`+"\n", 30_000)))
			s.aws.SetDown(true)
			s.aws.SetDown(false)
			read := make(chan []string)
			go func() { read <- readLines(pipe, 60_000) }()
			s.drain(run)
			_, err := pipe.WriteString("\n")
			Must(t, err)
			if strings.Contains(Text(<-read), "new") {
				t.Error("the new content was read")
			}
			expectDeadLetters(t, s.Lines(DeadLetters), []string{"overwritten"})
		},
		"a forbidden key holds up and repeats no other": func(t *testing.T, s s3Scene) {
			s.aws.SetRules(standin.BucketRules{DeniesListing: true})
			Must(t, s.aws.Put("a", `{"n":1}`))
			Must(t, s.aws.Put("c", `{"n":3}`))
			s.aws.Send("q", `{"s3Bucket":"logs","s3ObjectKey":["a","deleted","c"]}`, nil)
			run := s.Start()
			s.AwaitLines("out", 2)
			Equal(t, s.Lines("out"), []string{`{"n":1}`, `{"n":3}`})
			s.aws.SetRules(standin.BucketRules{})
			s.drain(run).Expect(0, "s3:ListBucket")
			Equal(t, s.Lines("out"), []string{`{"n":1}`, `{"n":3}`})
			expectDeadLetters(t, s.Lines(DeadLetters), []string{"NoSuchKey"})
		},
		"a refused deletion is told and repeats nothing": func(t *testing.T, s s3Scene) {
			s.aws.FailEntries("DeleteMessageBatch", standin.EntryFailure{Code: "InternalError"}, standin.EntryFailure{Code: "ReceiptHandleIsInvalid", SenderFault: true})
			s.announce(`{"n":1}`)
			run := s.drain(s.Start())
			Equal(t, s.Lines("out"), []string{`{"n":1}`})
			run.Expect(0, "InternalError", "refused_receipts=1")
		},
		"a refused extension is told": func(t *testing.T, s s3Scene) {
			s.aws.FailEntries("ChangeMessageVisibilityBatch", standin.EntryFailure{Code: "InternalError"}, standin.EntryFailure{Code: "MessageNotInflight", SenderFault: true})
			stalledPipe(t, s.Program, "out")
			s.announce(Text(Events(0, 2000)))
			run := s.Start()
			run.AwaitLog("cannot keep messages invisible")
			run.AwaitLog("MessageNotInflight")
		},
		"EventBridge keys may be encoded or not": func(t *testing.T, s s3Scene) {
			s.aws.SetRules(standin.BucketRules{DeniesListing: true})
			for key, announced := range map[string]string{"a b=c": "a+b%3Dc", "d+e%3D": "d+e%3D", "100%": "100%"} {
				Must(t, s.aws.Put(key, fmt.Sprintf(`{"key":%q}`, key)))
				s.aws.Send("q", fmt.Sprintf(`{"source":"aws.s3","detail-type":"Object Created","detail":{"bucket":{"name":"logs"},"object":{"key":%q}}}`, announced), nil)
			}
			s.drain(s.Start())
			EqualUnordered(t, s.Lines("out"), []string{`{"key":"a b=c"}`, `{"key":"d+e%3D"}`, `{"key":"100%"}`})
		},
		"a bucket in another region, whose requester pays": func(t *testing.T, s s3Scene) {
			s.aws.SetRules(standin.BucketRules{Region: "eu-west-1", RequesterPays: true})
			Must(t, s.aws.Put("k", `{"n":1}`))
			s.aws.Send("q", `{"s3Bucket":"logs","s3ObjectKey":["k"]}`, nil)
			s.drain(s.Start())
			Equal(t, s.Lines("out"), []string{`{"n":1}`})
		},
	})
}

func uploadsUnder(rules standin.BucketRules) func(*testing.T, s3Scene) {
	return func(t *testing.T, s s3Scene) {
		s.aws.SetRules(rules)
		s.Run(strings.NewReader(Text(Events(0, 100)))).Expect(0)
		EqualUnordered(t, s.uploaded(), Events(0, 100))
	}
}

func TestS3SinkAgreesWithTheService(t *testing.T) {
	t.Parallel()
	built := Build(t, `sources: in: driver: "stdin"
pipelines: a: [{from: "in"}, {to: "out"}]
sinks: out: requester_pays: true
sinks: out: {driver: "aws_s3", bucket: "logs", prefix: "{kind}/", endpoint: {env: "PEER"}, role_arn: {env: "ROLE", default: ""}, max_size: 1Ki}`)
	playS3Scenes(t, built, map[string]func(*testing.T, s3Scene){
		"Object Lock":    uploadsUnder(standin.BucketRules{HasObjectLock: true}),
		"another region": uploadsUnder(standin.BucketRules{Region: "eu-west-1"}),
		"Requester Pays": uploadsUnder(standin.BucketRules{RequesterPays: true}),
		"STS has its own endpoint": func(t *testing.T, s s3Scene) {
			sts := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				fmt.Fprint(w, `<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>role</AccessKeyId><SecretAccessKey>s</SecretAccessKey>
<SessionToken>t</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration></Credentials></AssumeRoleResult></AssumeRoleResponse>`)
			}))
			defer sts.Close()
			s.Env = append(s.Env, "ROLE=arn:aws:iam::123456789012:role/logs", "AWS_ENDPOINT_URL_STS="+sts.URL)
			uploadsUnder(standin.BucketRules{AccessKey: "role"})(t, s)
		},
		"refused keys are kept, and hold up no others": func(t *testing.T, s s3Scene) {
			s.aws.SetRules(standin.BucketRules{Refusals: map[string]standin.S3Error{"bad": {Status: 400, Code: "InvalidArgument"}}})
			var events []string
			for n := range 8 {
				events = append(events, fmt.Sprintf(`{"kind":"bad%d","pad":"%01024d"}`, n, n))
			}
			// This one is too small to be sealed before the end, so it comes last.
			events = append(events, `{"kind":"good"}`)
			run := s.Command()
			run.Stdin = strings.NewReader(Text(events))
			run.Go()
			Await(t, "the good object", func() bool { return len(s.uploaded()) == 1 })
			s.aws.SetRules(standin.BucketRules{})
			run.Expect(0, "check endpoint", "the object is staged as")
			EqualUnordered(t, s.uploaded(), events)
		},
	})
}
